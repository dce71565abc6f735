import type { Child, RunStatus, RunView } from "./context.ts";
import type { Account, Ending, ParentLink } from "./events.ts";
import { type Fact, type FactType, isFact, type Signal } from "./facts.ts";
import type { Reason, Wait } from "./results.ts";
import { Metadata } from "./stages.ts";
import type { Queue } from "./step.ts";

export interface RunState {
  readonly id: string;
  readonly workflow: string;
  readonly shape: string;
  readonly subject?: string;
  readonly title?: string;
  readonly parent?: ParentLink;
  readonly input: unknown;
  /** The number of events so far. Dispatches, epochs and visits are named by the event that began them. */
  readonly seq: number;
  readonly startedAt: number;
  readonly updatedAt: number;
  readonly retries: number;
  readonly paused?: { readonly by: string; readonly atOnce: boolean };
  readonly ending?: Ending;
  readonly visit: Visit;
  readonly visits: Readonly<Record<string, number>>;
  readonly outputs: Readonly<Record<string, unknown>>;
  readonly outcomes: Readonly<Record<string, string>>;
  readonly previous?: { readonly step: string; readonly outcome: string };
  readonly latest: ReadonlyMap<string, unknown>;
  readonly signals: readonly Signal[];
  readonly children: ReadonlyMap<string, Child & { readonly version: number }>;
  readonly maxCostUsd?: number;
  /** This run's own account and those of the runs below it. */
  readonly accounts: ReadonlyMap<string, Account & { readonly version: number }>;
  /** The newest event that the parent or the children have yet to hear of. */
  readonly unrelayed?: number;
}

export interface Visit {
  readonly id: number;
  readonly step: string;
  readonly queue: Queue;
  readonly facts: readonly Fact[];
  /** The job that should be on the queue, or at work. */
  readonly job?: { readonly dispatch: number; readonly notBefore?: number };
  /** The one attempt that may write. */
  readonly holder?: { readonly worker: string; readonly epoch: number };
  readonly wait?: Omit<Wait, "kind">;
  /** Why the last worker to be offered the step could not run it. */
  readonly refusal?: string;
  /** News came while the step ran, so it must not start to wait without having seen it. */
  readonly nudged?: boolean;
  readonly errors: number;
  readonly takeovers: number;
  readonly takeoversSinceProgress: number;
}

export function statusOf({ ending, paused, visit }: RunState): RunStatus {
  if (ending) return ending.status;
  if (paused) return "paused";
  if (visit.wait?.needs) return "blocked";
  if (visit.wait || visit.refusal) return "waiting";
  return visit.holder ? "running" : "queued";
}

/** Whether a run in this status stays as it is until a person acts. */
export function isSettled(status: RunStatus): boolean {
  return status !== "queued" && status !== "running" && status !== "waiting";
}

export function reasonOf({ ending, visit: { wait } }: RunState): Reason | undefined {
  if (ending) return ending.reason;
  return wait?.needs ? { code: wait.needs, message: wait.why } : undefined;
}

/** Whether the run has not ended, and waits for a person's answer. */
export function isAsking({ visit }: RunState): boolean {
  return visit.wait?.needs !== undefined;
}

/** The run as its parent sees it. */
export function asChild(state: RunState): Child {
  const asking = isAsking(state) || undefined;
  const status = state.ending?.status ?? (asking ? "blocked" : "running");
  const child = { runId: state.id, status, reason: reasonOf(state), asking } as const;
  if (status !== "passed") return child;
  return { ...child, output: state.outputs[state.visit.step], metadata: latestIn(state, Metadata) };
}

export function latestIn<Data>(state: RunState, type: FactType<Data>): Data | undefined {
  return state.latest.get(type.factName) as Data | undefined;
}

export function viewOf(state: RunState): RunView {
  return {
    runId: state.id,
    input: state.input,
    outputs: state.outputs,
    outcomes: state.outcomes,
    visits: state.visits,
    previous: state.previous,
    retries: state.retries,
    latest: (type) => latestIn(state, type),
    signals: <Data>(type: FactType<Data>) =>
      state.signals.filter((signal): signal is Signal<Data> => isFact(signal, type)),
  };
}
