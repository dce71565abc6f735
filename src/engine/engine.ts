import { type Catalogue, catalogueOf, workflowNamed } from "../core/catalogue.ts";
import { Contents } from "../core/contents.ts";
import type { Inheritance, RetryChanges, RunStatus } from "../core/context.ts";
import { cancel, pause, resume, retry, signal, start } from "../core/decide/control.ts";
import type { Decision } from "../core/decide/decision.ts";
import type { RunEvent } from "../core/events.ts";
import type { Fact } from "../core/facts.ts";
import type { RunState } from "../core/state.ts";
import type { Queue } from "../core/step.ts";
import type { Workflow } from "../core/workflow.ts";
import { SharedContents } from "./contents.ts";
import { SharedCooldowns } from "./cooldowns.ts";
import { nextRunId, randomRunId } from "./ids.ts";
import { Jobs, type QueueCounts } from "./jobs.ts";
import { keysOf } from "./keys.ts";
import type { Listing, ListQuery } from "./listing.ts";
import { liveWorkers, type WorkerInfo } from "./presence.ts";
import { connectRedis, type RedisRequest } from "./redis/connect.ts";
import type { RedisLink } from "./redis/link.ts";
import { updateAndRelay } from "./relay.ts";
import { Runs } from "./runs.ts";
import type { RunSummary } from "./summary.ts";
import { Waiters } from "./waiters.ts";
import { within } from "./within.ts";
import type { Worker, WorkerOptions, WorkerParts } from "./worker.ts";

export interface EngineOptions extends RedisRequest {
  /** Prefixes every key and queue. */
  readonly project: string;
  /** Needed to start, retry and work on runs. Reading and pausing them needs none. */
  readonly workflows?: readonly Workflow[];
  /** Hears of faults that the engine rides out by itself, such as a lost connection. */
  readonly onError?: (error: unknown) => void;
}

export interface StartOptions extends Inheritance {
  readonly maxCostUsd?: number;
  readonly title?: string;
  /** What the run is about. Starting a subject that has a run gives that run, unless `replacing` names it. */
  readonly subject?: string;
  readonly replacing?: string;
}

export async function openEngine(options: EngineOptions): Promise<Engine> {
  const catalogue = catalogueOf(options.workflows ?? []);
  return new Engine(await connectRedis(options), catalogue, options);
}

/** Durable runs of any workflow. Nothing in here knows of git, gates or models. */
export class Engine {
  readonly contents: SharedContents;
  readonly cooldowns: SharedCooldowns;
  readonly jobs: Jobs;
  readonly listing: Listing;
  readonly #parts: WorkerParts;
  readonly #waiters: Waiters;
  readonly #workers: Worker[] = [];
  readonly #beforeClose: (() => Promise<void>)[] = [];

  constructor(link: RedisLink, catalogue: Catalogue, { project, onError = () => {} }: EngineOptions) {
    const keys = keysOf(project);
    const jobs = new Jobs(link.client, keys, onError);
    const runs = new Runs(link.client, keys, jobs);
    this.contents = new SharedContents(link.client, keys);
    this.cooldowns = new SharedCooldowns(link.client, keys);
    this.jobs = jobs;
    this.listing = runs.listing;
    this.#parts = { link, keys, jobs, runs, catalogue, cooldowns: this.cooldowns, onError };
    this.#waiters = new Waiters(runs, link, keys);
  }

  async start<Input>(
    workflow: Workflow<Input> | string,
    input: Input,
    options: StartOptions = {},
  ): Promise<RunState> {
    const { runs, catalogue } = this.#parts;
    const { replacing, ...request } = options;
    const { subject } = request;
    const definition = workflowNamed(catalogue, typeof workflow === "string" ? workflow : workflow.name);
    const latest = subject === undefined ? undefined : await runs.listing.latestOf(subject);
    const existing = latest === undefined || latest === replacing ? undefined : await runs.find(latest);
    if (existing) return existing;

    const runId = subject === undefined ? randomRunId(definition.name) : nextRunId(subject, latest);
    return runs.create(runId, start(definition, { ...request, runId, input }));
  }

  find(runId: string): Promise<RunState | undefined> {
    return this.#parts.runs.find(runId);
  }

  async latestOf(subject: string): Promise<RunState | undefined> {
    const runId = await this.#parts.runs.listing.latestOf(subject);
    return runId === undefined ? undefined : this.find(runId);
  }

  async isLatest({ id, subject }: RunState): Promise<boolean> {
    return subject === undefined || (await this.#parts.runs.listing.latestOf(subject)) === id;
  }

  /** Resolves when the run has ended, is paused or needs a person. */
  settled(runId: string): Promise<RunState> {
    return this.#waiters.until(runId);
  }

  events(runId: string, from?: number, count?: number): Promise<RunEvent[]> {
    return this.#parts.runs.journal.read(runId, from, count);
  }

  list(query?: ListQuery): Promise<RunSummary[]> {
    return this.#parts.runs.listing.list(query);
  }

  countRuns(): Promise<Record<RunStatus, number>> {
    return this.#parts.runs.listing.count();
  }

  countJobs(queue: Queue): Promise<QueueCounts> {
    return this.#parts.jobs.count(queue);
  }

  workers(): Promise<WorkerInfo[]> {
    return liveWorkers(this.#parts.link.client, this.#parts.keys);
  }

  /** Whether any run would go on, now or later, given a worker. */
  async hasWork(): Promise<boolean> {
    return (await this.#parts.runs.debts.count()) > 0;
  }

  pause(runId: string, by: string, { atOnce = false } = {}): Promise<RunState> {
    return this.#act(runId, pause(by, atOnce));
  }

  resume(runId: string, by: string): Promise<RunState> {
    return this.#act(runId, resume(by));
  }

  cancel(runId: string, by: string): Promise<RunState> {
    return this.#act(runId, cancel(by));
  }

  retry(runId: string, by: string, changes?: RetryChanges): Promise<RunState> {
    return this.#act(runId, retry(this.#parts.catalogue, by, changes));
  }

  /** `check` sees the very state that the signal is appended to, and refuses it by throwing. */
  signal(runId: string, by: string, fact: Fact, check?: (state: RunState) => void): Promise<RunState> {
    return this.#act(runId, (state, now) => {
      check?.(state);
      return signal(by, fact)(state, now);
    });
  }

  /** Deletes a run's journal, and those of its children that are not listed as runs of their own. */
  async remove(state: RunState): Promise<void> {
    await this.#parts.runs.remove(state);
    for (const { runId } of state.children.values()) {
      const child = await this.find(runId);
      if (child && child.subject === undefined) await this.remove(child);
    }
  }

  async work(options: WorkerOptions): Promise<Worker> {
    const { Worker } = await import("./worker.ts");
    const services = [[Contents, this.contents] as const, ...(options.services ?? [])];
    const worker = new Worker(this.#parts, { ...options, services });
    this.#workers.push(worker);
    await worker.start();
    return worker;
  }

  /** For work that needs the connection to finish. */
  beforeClose(finish: () => Promise<void>): void {
    this.#beforeClose.push(finish);
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.close()));
    this.#waiters.close();
    await within(2000, [this.#parts.jobs.flush()]);
    await Promise.all(this.#beforeClose.splice(0).map((finish) => finish()));
    await this.#parts.link.close();
  }

  #act(runId: string, decide: Decision): Promise<RunState> {
    return updateAndRelay(this.#parts.runs, runId, decide);
  }
}
