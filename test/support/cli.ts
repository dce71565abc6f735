import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { Cli } from "../../dist/src/cli/cli.js";
import { execute } from "../../dist/src/cli/main.js";
import { backgroundWorker } from "../../src/client/own-files.ts";
import { type Script, startModels } from "./models.ts";
import { processesIn } from "./processes.ts";
import { createRepo, type Files, identity, tempDir } from "./repo.ts";
import { sampleConfig, sampleFiles, scripted } from "./sample.ts";

export const executable = fileURLToPath(new URL("../../dist/bin/greenbranch.js", import.meta.url));

/** Waits for a condition. The deadline only catches hangs. */
export const until = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 120_000, interval: 75 });

interface Place {
  cwd: string;
  env: Record<string, string | undefined>;
}

function listenTo(terminal, args: string[]) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    terminal[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const outcome = (code: number | null) => ({
    code,
    ...output,
    json: args.includes("--json") && output.stdout ? JSON.parse(output.stdout) : undefined,
  });
  return { output, outcome };
}

/** The executable, as a process. One that is still there when the test ends is killed. */
export function startCli(args: string[], { cwd, env }: Place) {
  const child = spawn(process.execPath, [executable, ...args], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const { output, outcome } = listenTo(child, args);
  const exited = once(child, "close").then(([code]) => outcome(code));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited.catch(() => {});
  });
  return { child, output, exited };
}

const builtIns = async () => (await import("../../dist/workflows/index.js")).builtInWorkflows;

/** A command in this process, which halves the cost of a run. TEST_CLI=process starts the executable. */
export function beginCli(args: string[], place: Place) {
  if (process.env.TEST_CLI === "process") return startCli(args, place);
  const terminal = Object.assign(new EventEmitter(), {
    stdout: new PassThrough(),
    stderr: new PassThrough(),
  });
  const { output, outcome } = listenTo(terminal, args);
  const exited = execute(args, new Cli({ ...place, terminal, builtIns })).then(async (code) => {
    await Promise.all([terminal.stdout, terminal.stderr].map((stream) => once(stream.end(), "end")));
    return outcome(code);
  });
  onTestFinished(async () => {
    terminal.emit("SIGINT");
    await exited;
  });
  return { output, exited };
}

export const runCli = (args: string[], place: Place) => beginCli(args, place).exited;

/** A command such as `approve` leaves a worker behind, which would write to folders as they are being removed. */
function endLeftovers(root: string, home: string) {
  return until(() => {
    const left = processesIn(root, home);
    for (const { pid, command } of left) if (command.includes(backgroundWorker)) process.kill(pid, "SIGKILL");
    expect(left).toEqual([]);
  });
}

interface Scenario {
  script?: Script;
  /** Over the sample project's files. Null leaves one out. */
  files?: Files;
  /** Over the sample project's config. Null writes none. */
  config?: object | null;
  env?: Record<string, string>;
  repo?: { branch?: string; name?: string };
}

/** The sample project in a repository and a home of its own, with a scripted model on loopback. */
export async function scenario({
  script = scripted(),
  files,
  config = {},
  env,
  repo: options,
}: Scenario = {}) {
  const models = await startModels(script);
  onTestFinished(models.close);
  const yaml = config && stringify({ ...sampleConfig, ...config });
  const home = tempDir();
  const repo = createRepo(
    { ...sampleFiles, "greenbranch.yaml": yaml, ...files },
    { ...options, env: { ...models.env, ...identity, GREENBRANCH_HOME: home, ...env } },
  );
  onTestFinished(() => endLeftovers(repo.root, home));
  const place = { cwd: repo.root, env: repo.env };
  const artifact = (name: string) => readFileSync(join(repo.root, "artifacts", name), "utf8");
  return {
    ...repo,
    models,
    start: (...args: string[]) => startCli(args, place),
    begin: (...args: string[]) => beginCli(args, place),
    cli: (...args: string[]) => runCli(args, place),
    artifact,
    /** The requests of one step: `design`, `implement`, `triage` or `review`. */
    asked: (step: string) => models.requests.filter((request) => request.step === step),
  };
}
