import type { Child, Inheritance } from "./context.ts";
import type { Reason } from "./results.ts";
import type { Queue } from "./step.ts";

export const JOURNAL_FORMAT = 1;

export interface ParentLink {
  readonly runId: string;
  /** What the parent calls this child. */
  readonly name: string;
}

export interface RunStarted extends Inheritance {
  readonly type: "run.started";
  readonly format: number;
  readonly runId: string;
  readonly workflow: string;
  readonly shape: string;
  readonly input: unknown;
  /** What the run is about, such as a task. The latest run of a subject can be looked up. */
  readonly subject?: string;
  readonly title?: string;
  readonly parent?: ParentLink;
  readonly maxCostUsd?: number;
}

export interface Ending {
  readonly status: "passed" | "failed" | "blocked" | "cancelled";
  readonly reason?: Reason;
  /** The step that a retry enters. Without one, a retry continues the visit that was under way. */
  readonly retryAt?: string;
}

/** One run's spending, as its own journal and those above it hold it. */
export interface Account {
  readonly spentUsd: number;
  readonly heldUsd: number;
}

export type Change =
  | RunStarted
  | { readonly type: "run.adopted"; readonly parent: ParentLink }
  | { readonly type: "run.paused"; readonly by: string; readonly atOnce: boolean }
  | { readonly type: "run.resumed"; readonly by: string }
  | {
      readonly type: "run.retried";
      readonly by: string;
      readonly input?: unknown;
      readonly maxCostUsd?: number;
      readonly restart?: boolean;
    }
  | ({ readonly type: "run.ended" } & Ending)
  /** The run's parent and children have been told of everything up to this event. */
  | { readonly type: "run.relayed"; readonly upTo: number }
  | { readonly type: "step.entered"; readonly step: string; readonly queue: Queue }
  | { readonly type: "step.claimed"; readonly worker: string; readonly dispatch: number }
  | { readonly type: "step.refused"; readonly why: string }
  | { readonly type: "step.completed"; readonly outcome: string; readonly output: unknown }
  | { readonly type: "step.errored"; readonly message: string; readonly retryAt: number }
  | { readonly type: "step.waiting"; readonly why: string; readonly until?: number; readonly needs?: string }
  | { readonly type: "step.released" }
  | { readonly type: "fact"; readonly name: string; readonly data: unknown }
  | { readonly type: "signal"; readonly name: string; readonly data: unknown; readonly by: string }
  | { readonly type: "child.started"; readonly name: string; readonly runId: string }
  /** `version` is the length of the other run's journal, so that a late message cannot undo a newer one. */
  | ({ readonly type: "child.changed"; readonly name: string; readonly version: number } & Child)
  | ({ readonly type: "budget.changed"; readonly runId: string; readonly version: number } & Account);

export type RunEvent = Change & { readonly at: number };
