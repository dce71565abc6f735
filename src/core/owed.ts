import type { RunState } from "./state.ts";
import type { Queue } from "./step.ts";

export interface OwedJob {
  readonly kind: "job";
  readonly runId: string;
  readonly queue: Queue;
  readonly dispatch: number;
  readonly notBefore?: number;
}

export type Owed = OwedJob | { readonly kind: "relay"; readonly runId: string };

/** What must exist or happen outside a run's journal for the run to go on. */
export function owedBy({ id: runId, visit, paused, unrelayed }: RunState): Owed[] {
  const owed: Owed[] = [];
  // A paused step keeps its job while it is held, so that the death of its holder is noticed.
  if (visit.job && (!paused || visit.holder))
    owed.push({ kind: "job", runId, queue: visit.queue, ...visit.job });
  if (unrelayed !== undefined) owed.push({ kind: "relay", runId });
  return owed;
}
