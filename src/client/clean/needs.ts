import { resolve } from "node:path";
import { SetupError } from "../../core/errors.ts";
import { type RunState, statusOf } from "../../core/state.ts";
import { taskKey } from "../../plans/ids.ts";
import { isIssueUrl } from "../../plans/select.ts";
import type { Plan } from "../../plans/task.ts";
import { isTaskRun } from "../lookup.ts";
import { findPlan } from "../tasks.ts";
import type { Survey } from "./leftover.ts";

/** The children and prerequisites of the runs that stay, and theirs in turn, each with the reason. */
export function neededBy(staying: readonly RunState[], all: readonly RunState[]): Map<RunState, string> {
  const byId = new Map(all.map((run) => [run.id, run]));
  const byBranch = new Map(
    all
      .filter(isTaskRun)
      .toReversed()
      .map((run) => [run.input.branch, run]),
  );
  const needs = new Map<RunState, string>();
  const needing = new Set(staying);
  for (const run of needing) {
    const children = [...run.children.values()].map(({ runId }) => byId.get(runId));
    const prerequisites = isTaskRun(run) ? run.input.base.prerequisites : [];
    for (const needed of [...children, ...prerequisites.map(({ branch }) => byBranch.get(branch))]) {
      if (!needed || needs.has(needed)) continue;
      needs.set(needed, `${run.id} needs it`);
      needing.add(needed);
    }
  }
  return needs;
}

/** Until its plan marks a task done, only its passed run lets dependents start and keeps it from running again. */
export function planNeeds({ project, force }: Survey): (run: RunState) => Promise<string | undefined> {
  const plans = new Map<string, Promise<Plan | undefined>>();
  return async (run) => {
    if (!isTaskRun(run) || statusOf(run) !== "passed") return undefined;
    const { task, plan: source } = run.input;
    if (source === null || isIssueUrl(source)) return undefined;
    if (!plans.has(source)) plans.set(source, findPlan(project, resolve(project.repository.root, source)));
    try {
      const current = (await plans.get(source))?.tasks.find(({ id }) => taskKey(id) === taskKey(task.id));
      return current && current.status !== "done" ? `${source} does not mark ${task.id} done yet` : undefined;
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      return force ? undefined : `${source} cannot be read, and may need it (--force discards it)`;
    }
  };
}
