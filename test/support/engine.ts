import { onTestFinished } from "vitest";
import { openEngine } from "../../src/engine/engine.ts";
import { cleanEnv, tempDir } from "./repo.ts";

export const everyQueue = { agent: 10, gate: 10, default: 10 };

/** An engine on a private Redis of its own, or on `url`, with a worker unless `work` is false. */
export async function startEngine(workflows, { work = true, services = [], ...options }: any = {}) {
  const engine = await openEngine({
    home: tempDir(),
    env: cleanEnv(),
    project: "test",
    workflows,
    ...options,
  });
  onTestFinished(() => engine.close());
  if (work) await engine.work({ concurrency: everyQueue, services });
  return engine;
}

/** Starts a run and waits until it settles. */
export async function runToEnd(engine, workflow, input = {}, options = {}) {
  return engine.settled((await engine.start(workflow, input, options)).id);
}
