import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { manifestFile } from "../client/own-files.ts";
import { messageOf, SetupError } from "../core/errors.ts";
import { Cli, exitCodes, type WorkflowLoader } from "./cli.ts";
import { addChallenge } from "./commands/challenge.ts";
import { addCheck } from "./commands/check.ts";
import { addClean } from "./commands/clean.ts";
import { addControl } from "./commands/control.ts";
import { addDashboard } from "./commands/dashboard.ts";
import { addDelivery } from "./commands/delivery.ts";
import { addDemo } from "./commands/demo.ts";
import { addHandoff } from "./commands/handoff.ts";
import { addInspection } from "./commands/inspect.ts";
import { addPilot } from "./commands/pilot.ts";
import { addReview } from "./commands/review.ts";
import { addRun } from "./commands/run.ts";
import { addSetup } from "./commands/setup.ts";
import { addWorker } from "./commands/worker.ts";

const manifest: { version: string; description: string } = JSON.parse(readFileSync(manifestFile, "utf8"));

export async function main(args: readonly string[], builtIns: WorkflowLoader): Promise<never> {
  // A reader such as `head` may leave early, which is no reason to drop the work.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const code = await execute(
    args,
    new Cli({ cwd: process.cwd(), env: process.env, terminal: process, builtIns }),
  );
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))),
  );
  process.exit(code);
}

/** Carries out one command line, and returns its exit code. */
export async function execute(args: readonly string[], cli: Cli): Promise<number> {
  const program = new Command("greenbranch")
    .description(manifest.description)
    .version(manifest.version)
    .option("--json", "print one JSON value on stdout")
    .option("--debug", "show every model call and tool call, and the stack of an error")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({
      writeOut: (text) => cli.terminal.stdout.write(text),
      writeErr: (text) => cli.terminal.stderr.write(text),
    })
    .exitOverride()
    .hook("preAction", () => void Object.assign(cli.flags, program.opts()));
  addRun(program, cli);
  addPilot(program, cli);
  addCheck(program, cli);
  addInspection(program, cli);
  addControl(program, cli);
  addDelivery(program, cli);
  addClean(program, cli);
  addWorker(program, cli);
  addDashboard(program, cli);
  addHandoff(program, cli);
  addReview(program, cli);
  addChallenge(program, cli);
  addSetup(program, cli);
  addDemo(program, cli, execute);

  try {
    await program.parseAsync(args, { from: "user" });
    return cli.exitCode;
  } catch (error) {
    const isMisuse = error instanceof CommanderError;
    if (isMisuse && error.exitCode === 0) return 0;
    if (cli.interrupted) return exitCodes.interrupted;
    // Commander has already spoken, and did not get as far as the hook.
    if (isMisuse) cli.flags.json = args.includes("--json");
    else cli.say(cli.flags.debug && error instanceof Error ? String(error.stack) : messageOf(error));
    cli.print({ error: { message: messageOf(error) } }, () => "");
    return isMisuse || error instanceof SetupError ? exitCodes.usage : exitCodes.failed;
  }
}
