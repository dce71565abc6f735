import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker as BullWorker, DelayedError, type Job } from "bullmq";
import type { Service } from "../core/context.ts";
import { release } from "../core/decide/attempts.ts";
import type { Queue } from "../core/step.ts";
import type { Surroundings } from "./attempt.ts";
import type { JobData, Jobs } from "./jobs.ts";
import type { Keys } from "./keys.ts";
import { Presence, type WorkerInfo } from "./presence.ts";
import type { RedisLink } from "./redis/link.ts";
import { ancestors, relay } from "./relay.ts";
import { Runner } from "./runner.ts";
import { within } from "./within.ts";

export interface WorkerOptions {
  /** The queues to serve, and how many steps of each at once. */
  readonly concurrency: Partial<Record<Queue, number>>;
  readonly services?: Iterable<readonly [Service<unknown>, unknown]>;
  /** Serves only this run and those below it, so that one command never spends on another's behalf. */
  readonly onlyRun?: string;
}

export interface WorkerParts extends Omit<Surroundings, "services"> {
  readonly link: RedisLink;
  readonly keys: Keys;
  readonly jobs: Jobs;
  readonly onError: (error: unknown) => void;
}

const tickMs = 500;
/** How long an aborted step may take to record what it holds and end its processes. */
const handBackMs = 2000;

// A lapsed lock only redelivers the job. The journal decides who holds the step, so locks can be short.
const delivery = { lockDuration: 2000, stalledInterval: 500, maxStalledCount: 1e9, runRetryDelay: 500 };

export class Worker {
  readonly info: WorkerInfo;
  readonly #parts: WorkerParts;
  readonly #presence: Presence;
  readonly #runner: Runner;
  readonly #consumers: BullWorker<JobData>[] = [];
  readonly #handling = new Set<Promise<void>>();
  readonly #closed = new AbortController();

  constructor(parts: WorkerParts, { concurrency, services = [], onlyRun }: WorkerOptions) {
    const id = randomBytes(5).toString("hex");
    this.info = { id, host: hostname(), pid: process.pid, concurrency, onlyRun, startedAt: Date.now() };
    this.#parts = parts;
    this.#presence = new Presence(parts.link.client, parts.link.duplicate(), parts.keys, this.info);
    this.#runner = new Runner({ ...parts, services: new Map(services) }, id, (other) =>
      this.#presence.isGone(other),
    );
  }

  async start(): Promise<void> {
    const { link, keys, onError } = this.#parts;
    await this.#presence.start(onError);
    for (const [queue, concurrency] of Object.entries(this.info.concurrency)) {
      const options = {
        connection: link.client,
        prefix: keys.queues,
        skipVersionCheck: true,
        concurrency,
        ...delivery,
      };
      const consumer = new BullWorker<JobData>(queue, (job, token) => this.#process(job, token), options);
      this.#consumers.push(consumer.on("error", onError).on("failed", (_, error) => onError(error)));
    }
    void this.#tickUntilClosed();
  }

  /** Lets each step go on to its next record, then hands it back. */
  async drain(): Promise<void> {
    await this.#stopTaking();
    for (const attempt of this.#runner.attempts) attempt.yieldSoon();
    await Promise.allSettled(this.#handling);
    await this.close();
  }

  /** Hands every step back at once. */
  async close(): Promise<void> {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort();
    await this.#stopTaking();
    for (const attempt of this.#runner.attempts) attempt.abort();
    await within(handBackMs, [...this.#handling]);
    const deaf = [...this.#runner.attempts];
    await within(
      tickMs,
      deaf.map((attempt) => attempt.write(release)),
    );
    await within(tickMs, [this.#parts.jobs.flush()]);
    await within(
      tickMs,
      this.#consumers.map((consumer) => consumer.close(true)),
    );
    this.#presence.stop();
  }

  async #stopTaking(): Promise<void> {
    this.#runner.close();
    await Promise.all(this.#consumers.map((consumer) => consumer.pause(true)));
  }

  async #process(job: Job<JobData>, token: string | undefined): Promise<void> {
    if (this.info.onlyRun !== undefined && !(await this.#serves(job.data.runId))) {
      // A job that nobody wants is passed on ever more slowly.
      const delay = Math.min(20 + ((Date.now() - job.timestamp) / 10) * Math.random(), 1000);
      await job.moveToDelayed(Date.now() + Math.round(delay), token);
      throw new DelayedError();
    }
    const handling = this.#runner.handle(job.data);
    this.#handling.add(handling);
    await handling.finally(() => this.#handling.delete(handling));
  }

  async #serves(runId: string): Promise<boolean> {
    if (runId === this.info.onlyRun) return true;
    const { runs } = this.#parts;
    return (await ancestors(runs, await runs.load(runId))).some(({ id }) => id === this.info.onlyRun);
  }

  async #tickUntilClosed(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      const slow = [...this.#runner.attempts].filter(({ startedAt }) => Date.now() - startedAt > tickMs);
      const chores = [this.#reconcile(), ...slow.map((attempt) => attempt.lookForNews())];
      await Promise.all(chores.map((chore) => chore.catch(this.#parts.onError)));
      await sleep(tickMs, undefined, { ref: false });
    }
  }

  /** Makes good what a crash left undone between a journal write and its consequences. */
  async #reconcile(): Promise<void> {
    const { runs, jobs } = this.#parts;
    for (const owed of await runs.debts.takeDue()) {
      if (owed.kind === "job") jobs.send(owed);
      else await relay(runs, await runs.load(owed.runId));
    }
  }
}
