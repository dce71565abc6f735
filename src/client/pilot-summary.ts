import type { RunStatus } from "../core/context.ts";
import { isFact } from "../core/facts.ts";
import type { Reason } from "../core/results.ts";
import { isSettled, type RunState } from "../core/state.ts";
import type { Engine } from "../engine/engine.ts";
import { UnknownRun } from "../engine/runs.ts";
import type { BatchOutput } from "../steps/batch/batch.ts";
import { type Batch, type Entry, isBatch, type Standing } from "../steps/batch/input.ts";
import { BELOW_THRESHOLD, hasFailed, Placed, standingsOf, threshold } from "../steps/batch/standings.ts";
import type { Rehearsal } from "../steps/rehearse.ts";
import { type Delivery, deliveryOf } from "./delivery-facts.ts";
import { addUsage, noUsage, type Usage } from "./tally.ts";
import { type RunUpdate, runViewer } from "./watch.ts";

const SUMMARY_FORMAT = 1;

export type PilotRun = RunState & {
  readonly input: Batch;
  readonly outputs: { readonly tasks?: BatchOutput; readonly rehearse?: Rehearsal | null };
};

export function isPilotRun(run: RunState | undefined): run is PilotRun {
  return isBatch(run?.input);
}

/** A pilot as `pilot_run_summary.json` and `--json` show it. */
export interface PilotSummary {
  readonly formatVersion: number;
  readonly runId: string;
  readonly plan: string;
  readonly status: RunStatus | "stopped";
  readonly reason: Reason | null;
  /** The pilot's own step: `baseline`, `tasks`, `rehearse` or `conclude`. */
  readonly step: string;
  readonly total: number;
  readonly passed: number;
  readonly failed: number;
  readonly blocked: number;
  readonly skipped: number;
  /** Of the tasks that passed or failed. */
  readonly successRate: number;
  readonly threshold: typeof threshold;
  readonly concurrency: number;
  readonly mergeOrder: readonly string[];
  /** Null until the end, and if nothing passed. */
  readonly rehearsal: Omit<Rehearsal, "mergeOrder"> | null;
  readonly tasks: readonly PilotTask[];
  /** Of the runs that this pilot started or took over. */
  readonly usage: Usage;
  readonly budget: RunUpdate["result"]["budget"];
  readonly startedAt: string;
  readonly durationMs: number;
}

export interface PilotTask {
  readonly taskId: string;
  readonly title: string;
  readonly dependsOn: readonly string[];
  readonly status: RunStatus | "skipped";
  readonly reason: Reason | null;
  readonly runId: string | null;
  /** Null until the task has a run. */
  readonly branch: string | null;
  readonly commit: string | null;
  readonly steps: readonly string[];
  readonly waitingFor: string | null;
  readonly iterations: number;
  readonly costUsd: number | null;
  /** The task's own cap. Null until it has a run. */
  readonly maxCostUsd: number | null;
  readonly durationMs: number;
  readonly delivery: Delivery | null;
}

export interface PilotUpdate {
  readonly run: PilotRun;
  readonly summary: PilotSummary;
}

type Progress = Omit<PilotTask, "taskId" | "title" | "dependsOn">;

/** All that is kept of a task's run once it has settled. */
interface Seen {
  readonly progress: Progress;
  readonly usage: Usage;
  /** What the pilot knew of the run when it was read. */
  readonly version: number | undefined;
  readonly view?: () => Promise<RunUpdate>;
}

/**
 * Each call of the function that this returns reads only what is new, and no task that has settled.
 * `onRun` hears of each run that was read: the tasks', then the pilot's own.
 */
export function pilotViewer(
  engine: Engine,
  runId: string,
  onRun?: (update: RunUpdate) => Promise<void>,
): () => Promise<PilotUpdate> {
  const viewOwn = runViewer(engine, runId);
  const seen = new Map<string, Seen>();

  async function look(taskRunId: string, version: number | undefined): Promise<void> {
    const known = seen.get(taskRunId);
    if (known && !known.view && known.version === version) return;
    const view = known?.view ?? runViewer(engine, taskRunId);
    const update = await view();
    await onRun?.(update);
    seen.set(taskRunId, {
      progress: progressOf(update, runId),
      usage: update.run.parent?.runId === runId ? update.result.usage : noUsage,
      version,
      view: update.run.ending ? undefined : view,
    });
  }

  return async () => {
    const update = await viewOwn();
    const { run } = update;
    if (!isPilotRun(run)) throw new Error(`${runId} is not a pilot.`);
    const versions = new Map([...run.children.values()].map((child) => [child.runId, child.version]));
    const standings = standingsOf(run.input.entries, placementsOf(run), (name) => run.children.get(name));
    const earlier = [...standings.values()].flatMap((standing) => standing.runId ?? []);
    for (const id of new Set([...earlier, ...versions.keys()]))
      await look(id, versions.get(id)).catch(ifGone);

    const tasks = run.input.entries.map((entry) => {
      const standing: Standing = standings.get(entry.task.id) ?? { status: "queued" };
      return { ...nameOf(entry), ...(seen.get(standing.runId ?? "")?.progress ?? withoutRun(standing, run)) };
    });
    const usage = [...seen.values()].map((task) => task.usage).reduce(addUsage, noUsage);
    await onRun?.(update);
    return { run, summary: summaryOf(run, update, tasks, usage) };
  };
}

export function hasSettled({ status }: PilotSummary): boolean {
  return status === "stopped" || isSettled(status);
}

/** A child is named before it exists, and may have been cleaned away since. */
function ifGone(error: unknown): void {
  if (!(error instanceof UnknownRun)) throw error;
}

function placementsOf({ outputs, visit }: PilotRun): readonly Placed[] {
  return (
    outputs.tasks?.placements ?? visit.facts.flatMap((fact) => (isFact(fact, Placed) ? [fact.data] : []))
  );
}

function nameOf({ task: { id: taskId, title, dependsOn } }: Entry) {
  return { taskId, title, dependsOn };
}

function progressOf({ run, result }: RunUpdate, pilotId: string): Progress {
  const { runId, reason, branch, commit, steps, waitingFor, durationMs } = result;
  return {
    status: hasFailed(result, pilotId) ? "failed" : result.status,
    reason,
    runId,
    branch,
    commit,
    steps,
    waitingFor,
    iterations: result.iterations.length,
    costUsd: result.usage.costUsd,
    maxCostUsd: result.budget.maxCostUsd,
    durationMs,
    delivery: deliveryOf(run),
  };
}

function withoutRun({ status, reason }: Standing, { ending }: PilotRun): Progress {
  const heldBack = status === "queued" && ending !== undefined;
  return {
    status: heldBack ? "skipped" : status,
    reason: heldBack
      ? { code: "not-started", message: "The pilot ended before its turn." }
      : (reason ?? null),
    runId: null,
    branch: null,
    commit: null,
    steps: [],
    waitingFor: null,
    iterations: 0,
    costUsd: 0,
    maxCostUsd: null,
    durationMs: 0,
    delivery: null,
  };
}

function summaryOf(run: PilotRun, { result }: RunUpdate, tasks: PilotTask[], usage: Usage): PilotSummary {
  const count = (wanted: PilotTask["status"]) => tasks.filter(({ status }) => status === wanted).length;
  const [passed, failed] = [count("passed"), count("failed")];
  const { mergeOrder = [], ...rehearsal } = run.outputs.rehearse ?? {};
  return {
    formatVersion: SUMMARY_FORMAT,
    runId: run.id,
    plan: run.input.plan,
    ...standingOf(result, tasks),
    step: run.visit.step,
    total: tasks.length,
    passed,
    failed,
    blocked: count("blocked"),
    skipped: count("skipped"),
    successRate: passed === 0 ? 0 : passed / (passed + failed),
    threshold,
    concurrency: run.input.concurrency,
    mergeOrder,
    rehearsal: "commit" in rehearsal ? rehearsal : null,
    tasks,
    usage,
    budget: result.budget,
    startedAt: result.startedAt,
    durationMs: result.durationMs,
  };
}

function standingOf(
  { status, reason }: RunUpdate["result"],
  tasks: readonly PilotTask[],
): Pick<PilotSummary, "status" | "reason"> {
  if (reason?.code === BELOW_THRESHOLD) return { status: "stopped", reason };
  if (status === "waiting" && tasks.some((task) => task.status === "running"))
    return { status: "running", reason };
  const reopened = status === "passed" && tasks.find((task) => task.status !== "passed");
  if (!reopened) return { status, reason };
  const message = `${reopened.taskId} has been taken up again since the pilot passed.`;
  return { status: "blocked", reason: { code: "dependency", message } };
}
