import { SetupError } from "../core/errors.ts";
import { latestIn, type RunState, statusOf } from "../core/state.ts";
import { FindingsApproved, Judged } from "../steps/facts.ts";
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

/** Accepts the findings that blocked a run as what its task rightly needs. The gates then run again. */
export function approveFindings({ engine, user }: Project, run: RunState): Promise<RunState> {
  if (run.ending?.reason?.code !== "gate-weakened") {
    throw new SetupError(`${run.id} has nothing to approve: it is ${statusOf(run)}.`);
  }
  const found = latestIn(run, Judged)?.verdict.findings.map(({ id }) => id) ?? [];
  const ids = [...(latestIn(run, FindingsApproved)?.ids ?? []), ...found];
  return engine.retry(run.id, user, { facts: [FindingsApproved({ ids })] });
}

/** The emergency stop: every run is paused at once, which ends its model calls and processes. */
export async function stopAll({ engine, user }: Project): Promise<string[]> {
  const stopped = new Set<string>();
  const unfinished = async () => {
    const lists = await Promise.all(
      (["running", "queued", "waiting", "paused"] as const).map((status) => engine.list({ status })),
    );
    // Parents first, so that resuming a parent resumes the children that it paused.
    return lists
      .flat()
      .filter(({ runId }) => !stopped.has(runId))
      .sort((a, b) => a.startedAt - b.startedAt);
  };
  // A run can change status between two lists, or start a child meanwhile.
  for (let runs = await unfinished(); runs.length > 0; runs = await unfinished()) {
    for (const { runId } of runs) {
      await engine.pause(runId, user, { atOnce: true });
      stopped.add(runId);
    }
  }
  return [...stopped];
}

function refuseIfEnded({ id, ending }: RunState, action: string): void {
  if (!ending) return;
  const hint = ending.status === "passed" ? "" : " Run it again with --retry to continue it.";
  throw new SetupError(`There is nothing to ${action}: ${id} has ended as ${ending.status}.${hint}`);
}
