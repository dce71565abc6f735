import type { RunState } from "../core/state.ts";
import type { Workflow } from "../core/workflow.ts";
import type { Worker } from "../engine/worker.ts";
import type { Overrides } from "../steps/assignment.ts";
import { type AnswerOptions, approveRun, type Rejection, rejectRun } from "./approvals.ts";
import { stopChallenges } from "./challenges/stop.ts";
import { clean, type CleanOptions } from "./clean/clean.ts";
import type { Leftover } from "./clean/leftover.ts";
import { cancelRun, pauseRun, resumeRun, stopAll } from "./control.ts";
import { askPullRequest } from "./delivery.ts";
import { exportRun, type RunExport } from "./export.ts";
import { type FollowOptions, followPilot, type FollowPilotOptions, followRun } from "./follow.ts";
import { Handoffs } from "./handoffs.ts";
import { type InputOptions, submitInput } from "./inputs.ts";
import { requireRun } from "./lookup.ts";
import { configuredWorkflows } from "./modules.ts";
import { type Overview, overviewOf } from "./overview.ts";
import type { PilotSummary } from "./pilot-summary.ts";
import { type PilotOptions, submitPilot } from "./pilot.ts";
import { openPlace, type PlaceOptions } from "./place.ts";
import { openProject, type Project, type ProjectOptions, withTodaysConfig } from "./project.ts";
import { type RebaseOptions, rebaseRun } from "./rebase.ts";
import type { RunResult } from "./result.ts";
import { retryRun } from "./retry-run.ts";
import { Reviews } from "./reviews.ts";
import { submitRun } from "./start.ts";
import type { SubmitOptions } from "./submit.ts";
import { type RunUpdate, viewRun, watchRun } from "./watch.ts";
import { startWorker, type WorkOptions } from "./work.ts";

export type ConnectOptions = PlaceOptions & ProjectOptions;

/** A workflow that is given takes the place of one of that name in the config, which is likely the same file. */
export async function connect(
  options: ConnectOptions = {},
  builtIns: readonly Workflow[] = [],
): Promise<Client> {
  const place = await openPlace(options);
  const { workflows: given = [] } = options;
  const configured = (await configuredWorkflows(place)).filter(
    ({ name }) => !given.some((own) => own.name === name),
  );
  const workflows = [...new Set([...builtIns, ...given, ...configured])];
  return new Client(await openProject(place, { ...options, workflows }));
}

/** The commands of the CLI, for a program. `run` is a run id, or a task id for that task's latest run. */
export class Client {
  readonly handoffs: Handoffs;
  readonly reviews: Reviews;
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
    this.handoffs = new Handoffs(project);
    this.reviews = new Reviews(project);
  }

  /** Starts a task, or joins its run, and works on it in this process until it settles. */
  async run(task: string, options: SubmitOptions & FollowOptions = {}): Promise<RunResult> {
    return this.wait(await this.submit(task, options), options);
  }

  /** Starts a task for any worker to take, and gives its run's id. */
  async submit(task: string, options?: SubmitOptions): Promise<string> {
    return (await submitRun(await this.#today(), task, { ...options })).id;
  }

  /** Starts a workflow on an input of its own, for any worker to take, and gives its run's id. */
  async start<Input>(
    workflow: Workflow<Input> | string,
    input: NoInfer<Input>,
    options?: InputOptions,
  ): Promise<string> {
    const name = typeof workflow === "string" ? workflow : workflow.name;
    return (await submitInput(await this.#today(), name, input, options)).id;
  }

  /** Works on a run in this process, unless `work` is false, until it ends, is paused or needs a person. */
  async wait(run: string, options?: FollowOptions): Promise<RunResult> {
    return (await followRun(this.#project, await this.#find(run), options)).result;
  }

  /** Runs the plan's tasks (default: all open ones) side by side, in this process, until the pilot settles. */
  async pilot(
    taskIds: readonly string[] = [],
    options: PilotOptions & FollowPilotOptions = {},
  ): Promise<PilotSummary> {
    const pilot = await submitPilot(await this.#today(), taskIds, options);
    return (await followPilot(this.#project, pilot, options)).summary;
  }

  async rebase(run: string, options: RebaseOptions & FollowOptions = {}): Promise<RunResult> {
    const moved = await rebaseRun(await this.#today(), await this.#find(run), options);
    return (await followRun(this.#project, moved, options)).result;
  }

  /** Pushes a task's green branch and opens its pull request. See `delivery` in the result. */
  async pullRequest(run: string): Promise<RunResult> {
    const asked = await askPullRequest(this.#project, await this.#find(run));
    return (await followRun(this.#project, asked)).result;
  }

  async result(run: string): Promise<RunResult> {
    return (await viewRun(this.#project.engine, (await this.#find(run)).id)).result;
  }

  async *watch(run: string, signal?: AbortSignal): AsyncGenerator<RunUpdate> {
    yield* watchRun(this.#project.engine, (await this.#find(run)).id, signal);
  }

  async export(run: string): Promise<RunExport> {
    return exportRun(this.#project.engine, (await this.#find(run)).id);
  }

  overview(): Promise<Overview> {
    return overviewOf(this.#project);
  }

  async pause(run: string): Promise<void> {
    await pauseRun(this.#project, await this.#find(run));
  }

  async resume(run: string): Promise<void> {
    await resumeRun(this.#project, await this.#find(run));
  }

  async cancel(run: string): Promise<void> {
    await cancelRun(this.#project, await this.#find(run));
  }

  /** Continues a run that has failed, is blocked or was cancelled, with today's config. */
  async retry(run: string, overrides?: Overrides): Promise<void> {
    await retryRun(await this.#today(), await this.#find(run), overrides);
  }

  async approve(run: string, options?: AnswerOptions): Promise<void> {
    await approveRun(this.#project, await this.#find(run), options);
  }

  async reject(run: string, options: Rejection): Promise<void> {
    await rejectRun(await this.#today(), await this.#find(run), options);
  }

  /** The emergency stop. Gives the ids of the runs that it paused. */
  async stop(): Promise<string[]> {
    await stopChallenges(this.#project);
    return stopAll(this.#project);
  }

  /** Lists what runs have left behind or, with `remove`, removes it. */
  clean(options?: CleanOptions): Promise<Leftover[]> {
    return clean(this.#project, options);
  }

  work(options?: WorkOptions): Promise<Worker> {
    return startWorker(this.#project, options);
  }

  close(): Promise<void> {
    return this.#project.engine.close();
  }

  #find(run: string): Promise<RunState> {
    return requireRun(this.#project, run);
  }

  #today(): Promise<Project> {
    return withTodaysConfig(this.#project);
  }
}
