import { SetupError } from "../core/errors.ts";
import type { RunState } from "../core/state.ts";
import type { Engine } from "../engine/engine.ts";
import type { RunSummary } from "../engine/summary.ts";
import type { Project } from "./project.ts";

/** Takes hold when the step next records something, so that no paid call is cut short. */
export function pauseRun({ engine, user }: Project, run: RunState): Promise<RunState> {
  refuseIfEnded(run, "pause");
  return engine.pause(run.id, user);
}

export function resumeRun({ engine, user }: Project, run: RunState): Promise<RunState> {
  refuseIfEnded(run, "resume");
  return engine.resume(run.id, user);
}

export function cancelRun({ engine, user }: Project, run: RunState): Promise<RunState> {
  if (run.ending?.status === "passed") refuseIfEnded(run, "cancel");
  return engine.cancel(run.id, user);
}

/**
 * The emergency stop: every run is paused at once, which ends its model calls and processes.
 * One that only a person's answer can move stays as it is.
 */
export async function stopAll({ engine, user }: Project): Promise<string[]> {
  const stopped = new Set<string>();
  const unfinished = async () => {
    const lists = await Promise.all([
      ...(["running", "queued", "waiting", "paused"] as const).map((status) => engine.list({ status })),
      blockedButMoving(engine),
    ]);
    return lists.flat().filter(({ runId }) => !stopped.has(runId));
  };
  // A parent goes first, even one younger than its child, so that resuming it resumes the child too.
  const stop = async (runId: string): Promise<void> => {
    if (stopped.has(runId)) return;
    const link = (await engine.find(runId))?.parent;
    const parent = link && (await engine.find(link.runId));
    if (parent && !parent.ending) await stop(parent.id);
    await engine.pause(runId, user, { atOnce: true });
    stopped.add(runId);
  };
  // A run can change status between two lists, or start a child meanwhile.
  for (let runs = await unfinished(); runs.length > 0; runs = await unfinished()) {
    for (const { runId } of runs.toSorted((a, b) => a.startedAt - b.startedAt)) await stop(runId);
  }
  return [...stopped];
}

/** A run may wait for a person and also for a deadline, or for children that are still at work. */
async function blockedButMoving(engine: Engine): Promise<RunSummary[]> {
  const blocked = await engine.list({ status: "blocked" });
  const runs = await Promise.all(blocked.map(({ runId }) => engine.find(runId)));
  const moves = ({ ending, visit, children }: RunState) =>
    !ending && (visit.job !== undefined || [...children.values()].some(({ status }) => status === "running"));
  return blocked.filter((_, index) => runs[index] && moves(runs[index]));
}

function refuseIfEnded({ id, ending }: RunState, action: string): void {
  if (!ending) return;
  const hint = ending.status === "passed" ? "" : " Run it again with --retry to continue it.";
  throw new SetupError(`There is nothing to ${action}: ${id} has ended as ${ending.status}.${hint}`);
}
