import type { Worker } from "../engine/worker.ts";
import { type AnswerOptions, approveRun, rejectRun } from "./approvals.ts";
import { cancelRun, pauseRun, resumeRun, stopAll } from "./control.ts";
import { type FollowOptions, followRun } from "./follow.ts";
import { requireRun } from "./lookup.ts";
import { type Overview, overviewOf } from "./overview.ts";
import { openPlace, type PlaceOptions } from "./place.ts";
import { openProject, type Project, type ProjectOptions } from "./project.ts";
import type { RunResult } from "./result.ts";
import { type SubmitOptions, submitTask } from "./submit.ts";
import { type RunUpdate, viewRun, watchRun } from "./watch.ts";
import { startWorker, type WorkOptions } from "./work.ts";

export async function connect(options: PlaceOptions & ProjectOptions = {}): Promise<Client> {
  return new Client(await openProject(await openPlace(options), options));
}

/** The commands of the CLI, for a program. `run` is a run id, or a task id for that task's latest run. */
export class Client {
  readonly #project: Project;

  constructor(project: Project) {
    this.#project = project;
  }

  /** Starts a task, or joins its run, and works on it in this process until it settles. */
  async run(task: string, options: SubmitOptions & FollowOptions = {}): Promise<RunResult> {
    return (await followRun(this.#project, await submitTask(this.#project, task, options), options)).result;
  }

  /** Starts a task for any worker to take, and gives its run's id. */
  async submit(task: string, options?: SubmitOptions): Promise<string> {
    return (await submitTask(this.#project, task, options)).id;
  }

  async result(run: string): Promise<RunResult> {
    return (await viewRun(this.#project.engine, (await requireRun(this.#project, run)).id)).result;
  }

  async *watch(run: string, signal?: AbortSignal): AsyncGenerator<RunUpdate> {
    yield* watchRun(this.#project.engine, (await requireRun(this.#project, run)).id, signal);
  }

  overview(): Promise<Overview> {
    return overviewOf(this.#project);
  }

  async pause(run: string): Promise<void> {
    await pauseRun(this.#project, await requireRun(this.#project, run));
  }

  async resume(run: string): Promise<void> {
    await resumeRun(this.#project, await requireRun(this.#project, run));
  }

  async cancel(run: string): Promise<void> {
    await cancelRun(this.#project, await requireRun(this.#project, run));
  }

  async approve(run: string, options?: AnswerOptions): Promise<void> {
    await approveRun(this.#project, await requireRun(this.#project, run), options);
  }

  async reject(run: string, options: AnswerOptions & { readonly notes: string }): Promise<void> {
    await rejectRun(this.#project, await requireRun(this.#project, run), options);
  }

  stop(): Promise<string[]> {
    return stopAll(this.#project);
  }

  work(options?: WorkOptions): Promise<Worker> {
    return startWorker(this.#project, options);
  }

  close(): Promise<void> {
    return this.#project.engine.close();
  }
}
