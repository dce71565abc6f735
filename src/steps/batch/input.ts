import type { Settings } from "../../config/settings.ts";
import type { Child, RetryChanges } from "../../core/context.ts";
import { SetupError } from "../../core/errors.ts";
import type { Reason } from "../../core/results.ts";
import type { Task } from "../../plans/task.ts";
import type { Base, Overrides, Prerequisite } from "../assignment.ts";

/** A project has one pilot at a time. The "@" keeps this apart from every task's key. */
export const PILOT_SUBJECT = "@pilot";

/** Many tasks of one plan, and everything about them that is frozen when their pilot starts or is retried. */
export interface Batch {
  readonly plan: string;
  /** The ids that were asked for. None stands for every open task. */
  readonly asked: readonly string[];
  /** The workflow that each task's run follows. */
  readonly workflow: string;
  readonly concurrency: number;
  readonly settings: Settings;
  readonly overrides: Overrides;
  readonly base: Base;
  /** Each comes after its prerequisites. */
  readonly entries: readonly Entry[];
}

export interface Entry {
  readonly task: Task;
  readonly branch: string;
  /** The green work of prerequisites that are not in the batch. */
  readonly prerequisites?: readonly Prerequisite[];
  /** Set when there is nothing to do: the task has ended before, or may not start. */
  readonly settled?: Standing;
  /** For the task's earlier run, if it has not been retried since. */
  readonly retry?: { readonly runId: string; readonly retries: number; readonly changes?: RetryChanges };
  /** The id of an earlier run that is not to be continued. */
  readonly replaces?: string;
}

export interface Standing {
  readonly status: Child["status"] | "queued" | "skipped";
  readonly runId?: string;
  readonly reason?: Reason;
  /** Blocked only until a person answers. */
  readonly asking?: boolean;
}

/** The `input` of a workflow that works on a plan. `greenbranch pilot` builds it from the plan and the config. */
export const Batch = {
  parse(value: unknown): Batch {
    if (isBatch(value)) return value;
    throw new SetupError("This workflow works on a whole plan. Start it with `greenbranch pilot`.");
  },
};

export function isBatch(value: unknown): value is Batch {
  const fields = ["entries", "concurrency", "settings", "base"];
  return typeof value === "object" && value !== null && fields.every((field) => field in value);
}
