import { z } from "zod";
import { abridge } from "../text.ts";
import { defineTool } from "./tool.ts";

const USUAL_SECONDS = 300;
const MAX_SECONDS = 1800;
const MAX_OUTPUT_CHARS = 16_000;
const MAX_INSTALL_CHARS = 3000;

export const runCommand = defineTool({
  name: "run_command",
  effect: "command",
  description:
    "Runs a shell command in the directory where the project's gates run, and returns its exit code and output. " +
    "Dependencies are installed beforehand to match the manifest. Each call is a new shell with no terminal and no " +
    "input, and whatever it starts ends with it, so do not use watch modes or leave a server running. Long output " +
    "is cut in the middle, so prefer the narrowest command, such as one test file. Your changes are committed for " +
    "you: use git only to look.",
  input: z.object({
    command: z
      .string()
      .min(1)
      .max(30_000)
      .refine((text) => !text.includes("\0"), "A command cannot hold a NUL character"),
    timeout_seconds: z.int().min(1).max(MAX_SECONDS).optional().describe(`Default: ${USUAL_SECONDS}.`),
  }),
  async run({ command, timeout_seconds: seconds = USUAL_SECONDS }, { checkout }) {
    const install = await checkout.install();
    // The command runs even so: it may be how the model mends the install.
    const installNote =
      install && install.exitCode !== 0
        ? `Installing the dependencies failed:\n${abridge(install.output, MAX_INSTALL_CHARS)}\nThe command ran without them.\n`
        : "";
    const { exitCode, timedOut, output } = await checkout.run(command, { timeoutMs: seconds * 1000 });
    const exit = exitCode === null ? "Killed by a signal." : `Exit code ${exitCode}.`;
    const end = timedOut ? `Stopped after ${seconds} s without finishing.` : exit;
    return {
      output: `${installNote}${end}\n${abridge(output, MAX_OUTPUT_CHARS)}`.trimEnd(),
      failed: exitCode !== 0,
    };
  },
});
