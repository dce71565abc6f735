import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { SetupError } from "../core/errors.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import { isTaskRun } from "./lookup.ts";
import { backgroundWorker } from "./own-files.ts";
import { isPilotRun } from "./pilot-summary.ts";
import type { Place } from "./place.ts";
import type { Project } from "./project.ts";
import { checkMachine } from "./readiness.ts";

/** Leaves a run to a process of its own, which ends when the run can no longer advance. */
export async function detach(
  { cwd, env, home }: Place,
  runId: string,
  { worker = true } = {},
): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const log = await open(join(home, "background.log"), "a", 0o600);
  try {
    const child = spawn(process.execPath, [backgroundWorker, runId, ...(worker ? [] : ["--no-worker"])], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", log.fd, log.fd],
    });
    await once(child, "spawn");
    child.unref();
  } finally {
    await log.close();
  }
}

/** Detaches a run that a person has let go on, unless this shell lacks what it needs, such as its keys. */
export async function ensureWorker(project: Project, run: RunState): Promise<boolean> {
  // A task that goes on lets its pilot go on too.
  const parent = run.parent && (await project.engine.find(run.parent.runId));
  if (parent && !isSettled(statusOf(parent))) return ensureWorker(project, parent);
  try {
    if (isTaskRun(run) || isPilotRun(run)) await checkMachine(project, run.input.settings);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    project.note(`No worker was started here, so ${run.id} waits for one. ${error.message}`);
    return false;
  }
  await detach(project, run.id);
  return true;
}
