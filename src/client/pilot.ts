import { isDeepStrictEqual } from "node:util";
import { SetupError } from "../core/errors.ts";
import type { RunState } from "../core/state.ts";
import { taskKey } from "../plans/ids.ts";
import type { Task } from "../plans/task.ts";
import type { Overrides } from "../steps/assignment.ts";
import { type Batch, type Entry, PILOT_SUBJECT } from "../steps/batch/input.ts";
import { greenWorkOf } from "../steps/starting-point.ts";
import { noteUncommitted, readySettings } from "./assign.ts";
import { workflowIn } from "./lookup.ts";
import { entriesOf, select, type Selection, withRetry } from "./pilot-entries.ts";
import { previewOf } from "./pilot-preview.ts";
import { isPilotRun, type PilotRun } from "./pilot-summary.ts";
import type { Project } from "./project.ts";
import { checkMachine } from "./readiness.ts";
import { canRetry } from "./retry.ts";
import { baseOf } from "./settings.ts";
import { checkSameLimits, type SubmitOptions, submitting } from "./submit.ts";
import { planFileOf, requirePlan } from "./tasks.ts";

const DEFAULT_CONCURRENCY = 5;

export interface PilotOptions extends SubmitOptions {
  /** Tasks at once. */
  readonly concurrency?: number;
  /** Here `maxCostUsd` caps the whole pilot. Each task keeps the config's cap. */
  readonly overrides?: Overrides;
}

/** Starts a pilot of the tasks named, or of all open ones, or gives the pilot that they have. */
export function submitPilot(
  project: Project,
  taskIds: readonly string[] = [],
  options: PilotOptions = {},
): Promise<RunState> {
  return submitting(project, options, (overrides) =>
    pilotOf(project, taskIds, { ...options, overrides: forWholePilot(overrides) }),
  );
}

async function pilotOf(
  project: Project,
  taskIds: readonly string[],
  options: PilotOptions,
): Promise<RunState> {
  const { selection, last } = await selectFor(project, taskIds, options);
  if (!last || options.fresh) return startPilot(project, selection, options, last);

  if (!coversSame(last, selection, options)) {
    if (last.ending) return startPilot(project, selection, options, last);
    throw new SetupError(
      `The pilot ${last.id} is unfinished, and its tasks are not these. Finish it with \`greenbranch resume ${last.id}\`, ` +
        `or run \`greenbranch cancel ${last.id}\` and repeat this command with --retry.`,
    );
  }
  if (options.retry && canRetry(last)) return continuePilot(project, last, selection, options);
  if (!last.ending) return join(project, last, selection, options);
  const isOutdated = last.ending.status !== "cancelled" && (await hasNews(project, last, selection));
  return isOutdated ? continuePilot(project, last, selection, options) : last;
}

/** What a pilot would do about each task. It starts and spends nothing. */
export async function previewPilot(project: Project, taskIds: readonly string[], options: PilotOptions) {
  if (options.workflow !== undefined) workflowIn(project, options.workflow);
  const { selection } = await selectFor(project, taskIds, options);
  return previewOf(await entriesOf(project, selection, options));
}

/** A bare retry is of the last pilot, and must not widen to tasks that it never had. */
async function selectFor(project: Project, taskIds: readonly string[], options: PilotOptions) {
  const found = await project.engine.latestOf(PILOT_SUBJECT);
  const last = isPilotRun(found) ? found : undefined;
  const isBareRetry = options.retry && taskIds.length === 0 && options.plan === undefined;
  const like = isBareRetry && last?.ending?.status !== "passed" ? last?.input : undefined;
  if (like?.asked.length)
    project.note(`The last pilot was of ${like.asked.join(", ")}, so only these are retried.`);
  const plan = await requirePlan(project, like ? planFileOf(project, like.plan) : options.plan);
  for (const warning of plan.warnings ?? []) project.note(warning);
  return { last, selection: select(project, plan, like?.asked ?? taskIds, options.fresh) };
}

function forWholePilot({ maxCostUsd, ...rest }: Overrides): Overrides {
  return maxCostUsd === undefined ? rest : { ...rest, maxPilotCostUsd: maxCostUsd };
}

async function startPilot(project: Project, selection: Selection, options: PilotOptions, last?: PilotRun) {
  const { engine, user } = project;
  const input = await batchOf(project, selection, options);
  if (last && !last.ending) await engine.cancel(last.id, user);
  for (const { replaces } of input.entries) if (replaces) await engine.cancel(replaces, user);
  return engine.start("pilot", input, {
    subject: PILOT_SUBJECT,
    title: `Pilot of ${input.plan}`,
    maxCostUsd: input.settings.limits.maxPilotCostUsd,
    replacing: last?.id,
  });
}

/** The same run goes round again, so that what it has spent still counts against its cap. */
async function continuePilot(project: Project, run: PilotRun, selection: Selection, options: PilotOptions) {
  const input = await batchOf(project, selection, options, run.input);
  return project.engine.retry(run.id, project.user, {
    input,
    maxCostUsd: input.settings.limits.maxPilotCostUsd,
    restart: true,
    from: "baseline",
  });
}

async function batchOf(
  project: Project,
  selection: Selection,
  options: PilotOptions,
  earlier?: Batch,
): Promise<Batch> {
  const workflow = options.workflow ?? earlier?.workflow ?? "feature";
  const { input: taken } = workflowIn(project, workflow);
  const concurrency = options.concurrency ?? earlier?.concurrency ?? DEFAULT_CONCURRENCY;
  if (!(concurrency >= 1 && Number.isInteger(concurrency)))
    throw new SetupError("The concurrency must be a whole number above 0.");
  const overrides = { ...earlier?.overrides, ...options.overrides };
  const base = { ...(await baseOf(project)), prerequisites: [] };
  const settings = await readySettings(project, base, overrides);
  const plan = selection.plan.source;
  const entries: Entry[] = [];
  for (const entry of await entriesOf(project, selection, options, earlier)) {
    const { task, branch } = entry;
    try {
      taken.parse({ task, plan, settings, overrides, base, branch });
    } catch (cause) {
      throw new SetupError(`The workflow "${workflow}" does not take ${task.id} as its input.`, { cause });
    }
    entries.push(await withRetry(project, entry, selection.plan, overrides));
  }
  await noteUncommitted(project, base, plan);
  return { plan, asked: selection.asked, workflow, concurrency, settings, overrides, base, entries };
}

async function join(project: Project, run: PilotRun, selection: Selection, options: PilotOptions) {
  checkSameLimits(project, run, options.overrides);
  if ((options.concurrency ?? run.input.concurrency) !== run.input.concurrency) {
    project.note(`The pilot keeps the concurrency of ${run.input.concurrency} that it began with.`);
  }
  const edited = await editedTask(project, run, selection);
  if (edited) {
    throw new SetupError(
      `${edited.id} has changed in the plan since the unfinished pilot ${run.id} began. Finish that as it was with ` +
        `\`greenbranch resume ${run.id}\`, or run \`greenbranch cancel ${run.id}\` and repeat this command with --retry.`,
    );
  }
  await checkMachine(project, run.input.settings);
  const { engine, user } = project;
  const resumed = await engine.resume(run.id, user);
  // As `run` does for one task, this also lets go those that were paused on their own.
  for (const { runId } of run.children.values())
    if ((await engine.find(runId))?.paused) await engine.resume(runId, user);
  return resumed;
}

/** Marking a task done, as after merging it, does not make the plan another one. */
function coversSame({ input }: PilotRun, { plan, tasks }: Selection, { workflow }: PilotOptions): boolean {
  const done = new Set(plan.tasks.filter(({ status }) => status === "done").map(({ id }) => id));
  const had = input.entries.map(({ task }) => task.id).filter((id) => !done.has(id));
  return (
    input.plan === plan.source &&
    input.workflow === (workflow ?? input.workflow) &&
    isDeepStrictEqual(new Set(had), new Set(tasks.map(({ id }) => id)))
  );
}

/** A task that is no longer in the plan as the pilot has it. One that passed may since be marked done. */
async function editedTask(
  { engine }: Project,
  { input }: PilotRun,
  { tasks }: Selection,
): Promise<Task | undefined> {
  const current = new Map(tasks.map((task) => [task.id, JSON.stringify(task)]));
  for (const { task } of input.entries) {
    const now = current.get(task.id);
    const isSame = now ? now === JSON.stringify(task) : greenWorkOf(await engine.latestOf(taskKey(task.id)));
    if (!isSame) return task;
  }
  return undefined;
}

/** Whether the plan, or the work that has passed, is no longer what an ended pilot reported on. */
async function hasNews(project: Project, run: PilotRun, selection: Selection): Promise<boolean> {
  if (await editedTask(project, run, selection)) return true;
  if (!run.outputs.tasks) return false;
  const reported = new Map(run.outputs.tasks.green.map(({ taskId, commit }) => [taskId, commit]));
  for (const { id } of selection.tasks) {
    if (greenWorkOf(await project.engine.latestOf(taskKey(id)))?.commit !== reported.get(id)) return true;
  }
  return false;
}
