import { totalOf } from "../core/accounts.ts";
import type { RunStatus } from "../core/context.ts";
import type { Reason } from "../core/results.ts";
import { isSettled, latestIn, reasonOf, type RunState, statusOf } from "../core/state.ts";
import type { Baseline, Coverage } from "../gates/verdict.ts";
import { Head } from "../steps/facts.ts";
import { type Delivery, deliveryOf } from "./delivery-facts.ts";
import { isTaskRun } from "./lookup.ts";
import type { StageSummary } from "./stages.ts";
import type { Iteration, Tally, Usage } from "./tally.ts";

export const RESULT_FORMAT = 1;

/** A run as its result file and `--json` show it. Fields about a task are null for a run that has none. */
export interface RunResult {
  readonly formatVersion: number;
  readonly runId: string;
  readonly workflow: string;
  readonly taskId: string | null;
  readonly title: string | null;
  readonly status: RunStatus;
  readonly success: boolean;
  readonly reason: Reason | null;
  /** The steps at work, or the one where the run stopped. */
  readonly steps: readonly string[];
  /** Changes whenever the run enters a step. An approval can name it, to count only for what was seen. */
  readonly visitId: number;
  /** Why a run that will go on by itself is not moving now. */
  readonly waitingFor: string | null;
  readonly stages: StageSummary;
  readonly branch: string | null;
  readonly baseCommit: string | null;
  readonly commit: string | null;
  readonly delivery: Delivery | null;
  readonly confidence: number | null;
  readonly maxIterations: number | null;
  readonly baseline: Pick<Baseline, "status" | "gates"> | null;
  readonly iterations: readonly Iteration[];
  readonly coverage: Coverage | null;
  readonly usage: Usage;
  readonly usageByRole: Readonly<Record<string, Usage>>;
  /** `spentUsd` also counts, at their worst case, calls that a crash left unaccounted for. */
  readonly budget: { readonly maxCostUsd: number | null; readonly spentUsd: number };
  /** The last step's output, once the run has passed. */
  readonly output: unknown;
  readonly startedAt: string;
  readonly durationMs: number;
}

export function resultOf(run: RunState, branches: readonly RunState[], tally: Tally): RunResult {
  const assignment = isTaskRun(run) ? run.input : undefined;
  const head = latestIn(run, Head);
  const iterations = [...tally.iterations.values()];
  const limit = assignment?.settings.limits.maxIterations ?? tally.design?.maxIterations;
  const { status, steps, waitingFor } = standingOf(run, branches);
  return {
    formatVersion: RESULT_FORMAT,
    runId: run.id,
    workflow: run.workflow,
    taskId: assignment?.task.id ?? null,
    title: assignment?.task.title ?? run.title ?? null,
    status,
    success: status === "passed",
    reason: reasonOf(run) ?? null,
    steps,
    visitId: run.visit.id,
    waitingFor,
    stages: tally.stages.summary,
    branch: assignment?.branch ?? null,
    baseCommit: assignment?.base.commit ?? null,
    commit: head?.earlier.length ? head.commit : null,
    delivery: deliveryOf(run),
    confidence: tally.design?.confidence ?? null,
    maxIterations: limit === undefined ? null : Math.max(limit, tally.grantedIterations),
    baseline: tally.baseline ? { status: tally.baseline.status, gates: tally.baseline.gates } : null,
    iterations,
    coverage: iterations.at(-1)?.coverage ?? null,
    usage: tally.usage,
    usageByRole: Object.fromEntries(tally.usageByRole),
    budget: { maxCostUsd: run.maxCostUsd ?? null, spentUsd: totalOf(run).spentUsd },
    output: status === "passed" ? (run.outputs[run.visit.step] ?? null) : null,
    startedAt: new Date(run.startedAt).toISOString(),
    durationMs: (tally.endedAt ?? (isSettled(status) ? run.updatedAt : Date.now())) - run.startedAt,
    ...tally.reported,
  };
}

/** A run that only waits for its branches is doing whatever they are. */
function standingOf(run: RunState, branches: readonly RunState[]) {
  const open = statusOf(run) === "waiting" ? branches.filter((branch) => !isSettled(statusOf(branch))) : [];
  const atWork = open.length > 0 ? open : [run];
  const statuses = atWork.map(statusOf);
  const status = statuses.includes("running")
    ? "running"
    : statuses.includes("waiting")
      ? "waiting"
      : (statuses[0] ?? statusOf(run));
  const waits = atWork.flatMap(({ visit }) => visit.refusal ?? visit.wait?.why ?? []);
  return {
    status,
    steps: atWork.map(({ visit }) => visit.step),
    waitingFor: waits.length > 0 && !isSettled(status) ? waits.join(" ") : null,
  };
}
