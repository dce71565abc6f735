import { setTimeout as sleep } from "node:timers/promises";
import { isSettled, type RunState, statusOf } from "../../core/state.ts";
import type { Queue } from "../../core/step.ts";
import type { Engine } from "../../engine/engine.ts";
import { UnknownRun } from "../../engine/runs.ts";
import type { RunSummary } from "../../engine/summary.ts";
import { ensureWorker } from "../background.ts";
import { publishRun } from "../follow.ts";
import type { Project } from "../project.ts";
import { startWorker } from "../work.ts";

const POLL_MS = 20;

export interface CollaborationOptions {
  /** Starts a background worker when a person's act lets a task or a sequence go on. */
  readonly background?: boolean;
}

/** Does in this process what a run has to do on these queues now. Without `agent`, that spends nothing. */
export async function advance(project: Project, runId: string, queues: readonly Queue[]): Promise<void> {
  const isDue = () => hasWorkDue(project.engine, runId, queues);
  if (!(await isDue())) return;
  const worker = await startWorker(project, { queues, onlyRun: runId });
  try {
    while (await isDue()) await sleep(POLL_MS);
  } finally {
    await worker.close();
  }
}

/** Lets the task or sequence that was waiting for a person take up what they did. */
export async function letGoOn(project: Project, run: RunState, options: CollaborationOptions): Promise<void> {
  if (run.parent) return letGoOn(project, await load(project.engine, run.parent.runId), options);
  await advance(project, run.id, ["default"]);
  const { run: now } = await publishRun(project, run.id);
  if (options.background && !isSettled(statusOf(now))) await ensureWorker(project, now);
}

/** Whether only a retry can make the run go on. */
export function isStuck({ ending }: RunState): boolean {
  return (ending?.status === "blocked" || ending?.status === "failed") && ending.reason?.code !== "rejected";
}

/** The listed runs that `wanted` accepts by their summaries, newest first. */
export async function runsWhere(
  engine: Engine,
  wanted: (summary: RunSummary) => boolean,
): Promise<RunState[]> {
  const found = await Promise.all(
    (await engine.listing.all()).filter(wanted).map(({ runId }) => engine.find(runId)),
  );
  return found.filter((run) => run !== undefined);
}

async function load(engine: Engine, runId: string): Promise<RunState> {
  const run = await engine.find(runId);
  if (!run) throw new UnknownRun(runId);
  return run;
}

async function hasWorkDue(engine: Engine, runId: string, queues: readonly Queue[]): Promise<boolean> {
  const run = await engine.find(runId);
  if (!run) return false;
  const { job, queue, refusal } = run.visit;
  const isDue = job && !run.paused && !refusal && (job.notBefore ?? 0) <= Date.now();
  if ((isDue && queues.includes(queue)) || run.unrelayed !== undefined) return true;
  for (const child of run.children.values()) if (await hasWorkDue(engine, child.runId, queues)) return true;
  // A child may have woken it since it was read.
  return run.children.size > 0 && (await engine.find(runId))?.seq !== run.seq;
}
