import type { Limits, Settings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import { taskKey } from "../plans/ids.ts";
import type { Task } from "../plans/task.ts";

/** A task and everything about it that is frozen when its run starts. */
export interface Assignment {
  readonly task: Task;
  /** The plan that the task came from. Null for a sentence. */
  readonly plan: string | null;
  readonly settings: Settings;
  /** What was given on the command line. It outlasts a retry's rereading of the config. */
  readonly overrides: Overrides;
  readonly base: Base;
  /** Free when the run started. The branch appears with the first commit. */
  readonly branch: string;
}

export interface Overrides extends Partial<Limits> {
  readonly architect?: string;
  readonly executor?: string;
}

export interface Base {
  /** The branch that the work is meant for. */
  readonly name: string;
  /** What the change is measured against: the tip of `name`, with any prerequisites merged in. */
  readonly commit: string;
  /** The passed tasks whose work is in `commit` but not yet on `name`. */
  readonly prerequisites: readonly Prerequisite[];
}

export interface Prerequisite {
  readonly taskId: string;
  readonly branch: string;
  readonly commit: string;
}

/** The `input` of a workflow that works on a task. `greenbranch run` builds it from the plan and the config. */
export const Assignment = {
  parse(value: unknown): Assignment {
    if (isAssignment(value)) return value;
    throw new SetupError("This workflow works on a task. Start it with `greenbranch run TASK`.");
  },
};

export function isAssignment(value: unknown): value is Assignment {
  const fields = ["task", "settings", "base", "branch"];
  return typeof value === "object" && value !== null && fields.every((field) => field in value);
}

/** How a task's run is found, named and capped, whoever starts it. */
export function listingOf({ task, settings }: Assignment) {
  return {
    subject: taskKey(task.id),
    title: `${task.id}: ${task.title}`,
    maxCostUsd: settings.limits.maxCostUsd,
  };
}
