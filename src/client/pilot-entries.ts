import { SetupError } from "../core/errors.ts";
import { branchName, taskKey } from "../plans/ids.ts";
import { inDependencyOrder } from "../plans/order.ts";
import { selectTask } from "../plans/select.ts";
import type { Plan, Task } from "../plans/task.ts";
import type { Overrides } from "../steps/assignment.ts";
import type { Batch, Entry } from "../steps/batch/input.ts";
import { prerequisitesOf, TaskBlocked } from "./assign.ts";
import { noteChangedBranch } from "./branch.ts";
import { isTaskRun } from "./lookup.ts";
import type { Project } from "./project.ts";
import { canRetry, noteChangedText, retryChanges } from "./retry.ts";
import { checkSameWork, type SubmitOptions } from "./submit.ts";

const MAX_TASKS = 500;

export interface Selection {
  readonly plan: Plan;
  readonly asked: readonly string[];
  /** Each comes after its prerequisites. */
  readonly tasks: readonly Task[];
}

/** The tasks named or, with no names, all that are not done. */
export function select({ note }: Project, plan: Plan, names: readonly string[], fresh = false): Selection {
  const named = new Set(names.map((name) => selectTask(plan, name)));
  for (const task of named) {
    if (!plan.tasks.includes(task)) {
      throw new SetupError(
        `"${task.title}" is not a task of ${plan.source}. A pilot takes only a plan's ids.`,
      );
    }
    if (task.status === "done" && !fresh) note(`${task.id} is marked done, so it is left out.`);
  }
  const isWanted = (task: Task) =>
    named.size === 0 ? task.status !== "done" : named.has(task) && (fresh || task.status !== "done");
  const tasks = inDependencyOrder(plan.tasks.filter(isWanted));
  if (tasks.length === 0) throw new SetupError(`There is no open task to run in ${plan.source}.`);
  if (tasks.length > MAX_TASKS) {
    throw new SetupError(
      `A pilot takes at most ${MAX_TASKS} tasks, and this is ${tasks.length}. Name those to run.`,
    );
  }
  return { plan, tasks, asked: [...named].map(({ id }) => id) };
}

/** What is to be done about each task, given the run that it has. */
export async function entriesOf(
  project: Project,
  { plan, tasks }: Selection,
  options: SubmitOptions,
  earlier?: Batch,
): Promise<Entry[]> {
  // A pilot that started over and was cut short must not fall back on the runs that it set aside.
  const setAside = new Set(earlier?.entries.map(({ replaces }) => replaces));
  const selected = new Set(tasks.map(({ id }) => id));
  const entries: Entry[] = [];
  for (const task of tasks) {
    const found = await project.engine.latestOf(taskKey(task.id));
    if (found && !isTaskRun(found)) throw new SetupError(`${found.id} is not the run of a task.`);
    const run = !found || options.fresh || setAside.has(found.id) ? undefined : found;
    const branch =
      run?.input.branch ??
      (await project.repository.freeBranchName(branchName(task), found ? [found.input.branch] : []));
    const entry = { task, branch, replaces: run ? undefined : found?.id };
    if (run) checkSameWork(run, { task, plan }, options);
    // A person may have marked a task that failed as theirs to do.
    if (run && options.retry && canRetry(run) && task.status === "todo") {
      entries.push({ ...entry, retry: { runId: run.id, retries: run.retries } });
      continue;
    }
    if (run) noteChangedText(project, run, task);
    if (run?.ending) {
      await noteChangedBranch(project, run);
      entries.push({
        ...entry,
        settled: { runId: run.id, status: run.ending.status, reason: run.ending.reason },
      });
      continue;
    }
    const outside = { ...task, dependsOn: run ? [] : task.dependsOn.filter((id) => !selected.has(id)) };
    entries.push(
      await unlessBlocked(entry, async () => ({
        prerequisites: await prerequisitesOf(project, outside, plan),
      })),
    );
  }
  return entries;
}

/** Gives an entry that is to be retried what `run --retry` would. */
export async function withRetry(
  project: Project,
  entry: Entry,
  plan: Plan,
  overrides: Overrides,
): Promise<Entry> {
  const { task, retry } = entry;
  const run = retry && (await project.engine.find(retry.runId));
  if (!retry || !isTaskRun(run)) return entry;
  return unlessBlocked(entry, async () => ({
    retry: { ...retry, changes: await retryChanges(project, run, { overrides, current: { task, plan } }) },
  }));
}

async function unlessBlocked(entry: Entry, more: () => Promise<Partial<Entry>>): Promise<Entry> {
  try {
    return { ...entry, ...(await more()) };
  } catch (error) {
    if (!(error instanceof TaskBlocked)) throw error;
    return { ...entry, settled: { status: "blocked", reason: error.result.reason } };
  }
}
