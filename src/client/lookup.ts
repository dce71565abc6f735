import { catalogueOf, workflowNamed } from "../core/catalogue.ts";
import { SetupError } from "../core/errors.ts";
import type { RunState } from "../core/state.ts";
import type { Workflow } from "../core/workflow.ts";
import { quoted } from "../plans/draft.ts";
import { hashedId, taskKey } from "../plans/ids.ts";
import type { Task } from "../plans/task.ts";
import { type Assignment, isAssignment } from "../steps/assignment.ts";
import { PILOT_SUBJECT } from "../steps/batch/input.ts";
import type { Project } from "./project.ts";

export type TaskRun = RunState & { readonly input: Assignment };

export function isTaskRun(run: RunState | undefined): run is TaskRun {
  return isAssignment(run?.input);
}

/** A run id, or the latest run of a task id or sentence. It reads no plan, which may have changed since. */
export async function findRun({ engine }: Project, name: string): Promise<RunState | undefined> {
  return (
    (await engine.find(name)) ??
    (await engine.latestOf(taskKey(name))) ??
    (await engine.latestOf(taskKey(hashedId(name, 6))))
  );
}

export async function requireRun(project: Project, name: string): Promise<RunState> {
  const run =
    (await findRun(project, name)) ??
    (await findRun(project, `task-${name}`)) ??
    (name === "pilot" ? await project.engine.latestOf(PILOT_SUBJECT) : undefined);
  if (run) return run;
  throw new SetupError(`There is no run of ${quoted(name)}. \`greenbranch status\` lists the runs.`);
}

export function workflowIn({ workflows }: Project, name: string): Workflow {
  return workflowNamed(catalogueOf(workflows), name);
}

/** The name of the first step of this kind in the run's workflow. */
export function stepOfKind(project: Project, run: RunState, kind: string): string | undefined {
  return [...workflowIn(project, run.workflow).nodes].find(([, node]) => node.step.kind === kind)?.[0];
}

/** Ids such as `T001` recur from plan to plan, so an id alone never shows that a task has been done. */
export function isRunOf({ input, ending }: TaskRun, task: Task, plan: string | null): boolean {
  const { title, description } = input.task;
  if (input.plan !== plan) return title === task.title && description === task.description;
  return title === task.title || ending?.status !== "passed";
}
