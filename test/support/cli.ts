import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { type Script, startModels } from "./models.ts";
import { createRepo, type Files, tempDir } from "./repo.ts";
import { sampleConfig, sampleFiles, scripted } from "./sample.ts";

export const executable = fileURLToPath(new URL("../../dist/bin/greenbranch.js", import.meta.url));

/** Waits for a condition. The deadline only catches hangs. */
export const until = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 120_000, interval: 25 });

/** The built CLI, in `cwd`. A process that is still there when the test ends is killed. */
export function startCli(
  args: string[],
  { cwd, env }: { cwd: string; env: Record<string, string | undefined> },
) {
  const child = spawn(process.execPath, [executable, ...args], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const exited = once(child, "close").then(([code]) => ({
    code: code as number | null,
    ...output,
    json: args.includes("--json") && output.stdout ? JSON.parse(output.stdout) : undefined,
  }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited.catch(() => {});
  });
  return { child, output, exited };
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
  const repo = createRepo(
    { ...sampleFiles, "greenbranch.yaml": yaml, ...files },
    { ...options, env: { ...models.env, GREENBRANCH_HOME: tempDir(), ...env } },
  );
  const start = (...args: string[]) => startCli(args, { cwd: repo.root, env: repo.env });
  const artifact = (name: string) => readFileSync(join(repo.root, "artifacts", name), "utf8");
  return {
    ...repo,
    models,
    start,
    cli: (...args: string[]) => start(...args).exited,
    artifact,
    /** The requests of one step: `design`, `implement`, `triage` or `review`. */
    asked: (step: string) => models.requests.filter((request) => request.step === step),
  };
}
