import { CONFIG_FILES } from "../config/load.ts";
import type { Reason } from "../core/results.ts";
import { branchName, taskKey } from "../plans/ids.ts";
import type { Plan, Task } from "../plans/task.ts";
import type { Assignment, Base, Overrides, Prerequisite } from "../steps/assignment.ts";
import { greenWorkOf, startingPoint } from "../steps/starting-point.ts";
import { obtain } from "./branch.ts";
import { isRunOf, isTaskRun, type TaskRun } from "./lookup.ts";
import type { Project } from "./project.ts";
import { checkMachine, runPreflight } from "./readiness.ts";
import { RESULT_FORMAT } from "./result.ts";
import { baseOf, settingsAt } from "./settings.ts";
import { noUsage } from "./tally.ts";

/** A task that cannot start until a person acts. Nothing was spent and no run was made. */
export class TaskBlocked extends Error {
  override name = "TaskBlocked";
  /** The fields of a result that a task without a run can have. */
  readonly result;

  constructor(task: Task, reason: Reason) {
    super(reason.message);
    this.result = {
      formatVersion: RESULT_FORMAT,
      runId: null,
      taskId: task.id,
      status: "blocked",
      success: false,
      reason,
      branch: null,
      iterations: [],
      usage: noUsage,
    };
  }
}

/** Freezes a task with today's config and base, once everything that can be checked beforehand has been. */
export async function assign(
  project: Project,
  { task, plan }: { task: Task; plan?: Plan },
  overrides: Overrides,
  replacing?: TaskRun,
): Promise<Assignment> {
  const base = await baseFor(project, task, plan);
  const assignment = {
    task,
    plan: plan?.source ?? null,
    overrides,
    base,
    settings: await readySettings(project, base, overrides),
    branch: await project.repository.freeBranchName(
      branchName(task),
      replacing ? [replacing.input.branch] : [],
    ),
  };
  await noteUncommitted(project, base, assignment.plan);
  return assignment;
}

export async function readySettings(project: Project, base: Pick<Base, "commit">, overrides: Overrides) {
  const settings = await checkedSettings(project, base, overrides);
  await runPreflight(project, settings);
  return settings;
}

/** Today's settings for a base, on a machine that can serve them. */
export async function checkedSettings(project: Project, base: Pick<Base, "commit">, overrides: Overrides) {
  const { settings, notes } = await settingsAt(project, base.commit, overrides);
  await checkMachine(project, settings);
  // Other machines can start on the base only if it is on the remote.
  await project.repository.keep("bases", base.commit, settings.remote);
  for (const note of notes) project.note(note);
  return settings;
}

export async function baseFor(project: Project, task: Task, plan: Plan | undefined): Promise<Base> {
  const prerequisites = await prerequisitesOf(project, task, plan);
  const base = await startingPoint(project.repository, await baseOf(project), prerequisites);
  if ("kind" in base) throw new TaskBlocked(task, base.reason);
  return base;
}

/** The green work that a task builds on. Throws `TaskBlocked` if the task may not start. */
export async function prerequisitesOf(
  project: Project,
  task: Task,
  plan: Plan | undefined,
): Promise<Prerequisite[]> {
  if (task.status === "blocked" || task.status === "manual") {
    const message = `${task.id} is marked ${task.status} in ${plan?.source}. Change its status there to run it.`;
    throw new TaskBlocked(task, { code: "dependency", message });
  }
  const open = plan?.tasks.filter(({ id, status }) => task.dependsOn.includes(id) && status !== "done") ?? [];
  const passed = await Promise.all(open.map((other) => passedWork(project, other, plan)));
  const blockers = open.filter((_, index) => !passed[index]).map(({ id }) => id);
  if (blockers.length > 0) {
    const message = `${task.id} depends on ${blockers.join(", ")}, which is neither done nor passed. Run that first, or mark it done in ${plan?.source}.`;
    throw new TaskBlocked(task, { code: "dependency", message });
  }
  return passed.flatMap((work) => work ?? []);
}

/** The green commit of a task whose latest run has passed. */
async function passedWork(project: Project, task: Task, plan?: Plan): Promise<Prerequisite | undefined> {
  const run = await project.engine.latestOf(taskKey(task.id));
  if (!isTaskRun(run) || !isRunOf(run, task, plan?.source ?? null)) return undefined;
  const work = greenWorkOf(run);
  if (work) await obtain(project, run, work.commit);
  return work;
}

/** The plan and the config are read from the working tree, so they are not missed. */
export async function noteUncommitted(
  { repository, note }: Project,
  base: Pick<Base, "name">,
  plan: string | null,
): Promise<void> {
  const read = [...CONFIG_FILES, plan];
  const paths = (await repository.uncommittedPaths()).filter((path) => !read.includes(path));
  if (paths.length === 0) return;
  const named = paths.slice(0, 3).join(", ") + (paths.length > 3 ? ` and ${paths.length - 3} more` : "");
  note(
    `Uncommitted changes are left out: the work starts from the last commit of ${base.name}, without ${named}.`,
  );
}
