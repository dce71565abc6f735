import { SetupError } from "../core/errors.ts";
import { type RunState, statusOf } from "../core/state.ts";
import { taskKey } from "../plans/ids.ts";
import { listingOf, type Overrides } from "../steps/assignment.ts";
import { assign } from "./assign.ts";
import { noteChangedBranch } from "./branch.ts";
import { askDelivery, checkDestination } from "./delivery.ts";
import { findRun, isRunOf, isTaskRun, type TaskRun } from "./lookup.ts";
import { checkedOverrides } from "./overrides.ts";
import type { Project } from "./project.ts";
import { checkMachine } from "./readiness.ts";
import { canRetry, noteChangedText, retryTask } from "./retry.ts";
import { findTask, isSamePlan } from "./tasks.ts";

export interface SubmitOptions {
  readonly plan?: string;
  /** Default: `feature`. */
  readonly workflow?: string;
  readonly overrides?: Overrides;
  /** Continues a run that has failed, is blocked or was cancelled. */
  readonly retry?: boolean;
  /** Starts over, on a branch of its own. */
  readonly fresh?: boolean;
  /** Pushes the branch once it is green. */
  readonly push?: boolean;
  /** Also opens its pull request. */
  readonly pr?: boolean;
}

type Found = Awaited<ReturnType<typeof findTask>>;

/** Starts a task's run, or gives the one that it has. Repeating this never spends twice. */
export function submitTask(project: Project, text: string, options: SubmitOptions = {}): Promise<RunState> {
  return submitting(project, options, (overrides) => runOfTask(project, text, { ...options, overrides }));
}

/** Refuses what could not be honoured before anything is spent, and notes on the run where its work is to go. */
export async function submitting(
  project: Project,
  options: SubmitOptions,
  submit: (overrides: Overrides) => Promise<RunState>,
): Promise<RunState> {
  const { push, pr } = options;
  checkRetryOrFresh(options);
  const overrides = checkedOverrides(options.overrides);
  if (!push && !pr) return submit(overrides);
  const destination = pr ? "pr" : "push";
  await checkDestination(project, destination);
  return askDelivery(project, await submit(overrides), destination);
}

export function checkRetryOrFresh({ retry, fresh }: SubmitOptions): void {
  if (retry && fresh)
    throw new SetupError("--retry continues a run and --fresh starts a new one. Give one of them.");
}

async function runOfTask(project: Project, text: string, options: SubmitOptions): Promise<RunState> {
  const named = await findRun(project, text);
  const words = isTaskRun(named) && named.id === text ? named.input.task.id : text;
  const found = await findTask(project, words, options.plan).catch((error: unknown) => {
    // A run is frozen at its start, so it goes on whatever has become of the plan.
    if (!isTaskRun(named) || options.fresh || !(error instanceof SetupError)) throw error;
    const { plan } = named.input;
    // Another plan's task of this id is not the one that was run.
    if (options.plan !== undefined && !isSamePlan(project, options.plan, plan)) throw error;
    if (plan !== null) project.note(`${named.id} keeps the task as it was at its start. ${error.message}`);
    return undefined;
  });
  for (const warning of found?.plan?.warnings ?? []) project.note(warning);

  const run = named ?? (found && (await project.engine.latestOf(taskKey(found.task.id))));
  if (run && !isTaskRun(run)) throw new SetupError(`${run.id} is not the run of a task.`);
  if (run && !options.fresh) return continueRun(project, run, found, options);
  return startRun(project, found ?? (await findTask(project, words, options.plan)), options, run);
}

async function startRun(project: Project, found: Found, options: SubmitOptions, replacing?: TaskRun) {
  const { engine } = project;
  const { task, plan } = found;
  if (task.status === "done" && !options.fresh) {
    throw new SetupError(`${task.id} is marked done in ${plan?.source}. To run it even so, add --fresh.`);
  }
  const assignment = await assign(project, found, options.overrides ?? {}, replacing);
  const run = await engine.start(options.workflow ?? "feature", assignment, {
    ...listingOf(assignment),
    replacing: replacing?.id,
  });
  if (replacing) await engine.cancel(replacing.id, project.user);
  return run;
}

async function continueRun(
  project: Project,
  run: TaskRun,
  current: Found | undefined,
  options: SubmitOptions,
) {
  checkSameWork(run, current, options);
  if (options.retry && canRetry(run)) {
    return retryTask(project, run, { overrides: options.overrides, current });
  }
  if (current) noteChangedText(project, run, current.task);
  await noteChangedBranch(project, run);
  if (run.ending) return run;

  checkSameLimits(project, run, options.overrides);
  await checkMachine(project, run.input.settings);
  return statusOf(run) === "paused" ? project.engine.resume(run.id, project.user) : run;
}

export function checkSameWork(
  run: TaskRun,
  current: Found | undefined,
  { workflow = run.workflow }: SubmitOptions,
): void {
  const { task, plan } = run.input;
  if (current && !isRunOf(run, current.task, current.plan?.source ?? null)) {
    throw new SetupError(
      `The id ${task.id} was last run as another task, "${task.title}" from ${plan}. To run this one, add --fresh.`,
    );
  }
  if (workflow !== run.workflow) {
    throw new SetupError(
      `${task.id} has a run of the workflow "${run.workflow}". To start one of "${workflow}", add --fresh.`,
    );
  }
}

/** Limits are frozen too, and going on past a lower cap that the user has just typed would overspend. */
export function checkSameLimits(
  { note }: Project,
  run: RunState & { input: { overrides: Overrides } },
  given: Overrides = {},
): void {
  const { maxCostUsd = Infinity } = run;
  if ((given.maxPilotCostUsd ?? given.maxCostUsd ?? Infinity) < maxCostUsd) {
    throw new SetupError(
      `${run.id} is under way with a cap of $${maxCostUsd}. To lower it, run \`greenbranch cancel ${run.id}\` and repeat this command with --retry.`,
    );
  }
  if (JSON.stringify({ ...run.input.overrides, ...given }) !== JSON.stringify(run.input.overrides)) {
    note("The run keeps the limits and agents that it began with. New ones are taken up by --retry.");
  }
}
