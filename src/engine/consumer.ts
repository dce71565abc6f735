import { Worker as BullWorker, DelayedError, type Job } from "bullmq";
import type { Redis } from "ioredis";
import pLimit, { type LimitFunction } from "p-limit";
import type { Queue } from "../core/step.ts";
import type { JobData } from "./jobs.ts";
import type { Keys } from "./keys.ts";

/** `declined` leaves a job to another worker. Dropping one is safe too, only slow: what is owed is sent again. */
export type Handled = "done" | "declined";

export interface ConsumerOptions {
  readonly redis: Redis;
  readonly subscriber: Redis;
  readonly keys: Keys;
  readonly queue: Queue;
  readonly concurrency: number;
  readonly handle: (job: JobData) => Promise<Handled>;
  readonly onError: (error: unknown) => void;
}

// A lapsed lock only redelivers the job. The journal decides who holds the step, so locks can be short.
const delivery = { lockDuration: 2000, stalledInterval: 500, maxStalledCount: 1e9, runRetryDelay: 500 };
const FIRST_REST_MS = 50;
const LONGEST_REST_MS = 1000;

/**
 * Takes the jobs of one queue. BullMQ tends to give a job back to the worker that declined it,
 * so a declined job is also announced, and any worker that wants it starts on it from there.
 */
export class Consumer {
  readonly handling = new Set<Promise<unknown>>();
  readonly #options: ConsumerOptions;
  readonly #inSlot: LimitFunction;
  readonly #channel: string;
  #worker: BullWorker<JobData> | undefined;

  constructor(options: ConsumerOptions) {
    this.#options = options;
    this.#inSlot = pLimit(options.concurrency);
    this.#channel = `${options.keys.queues}:${options.queue}:declined`;
  }

  async start(): Promise<void> {
    const { redis, subscriber, keys, queue, concurrency, handle, onError } = this.#options;
    subscriber.on("message", (channel: string, json: string) => {
      if (channel !== this.#channel || this.#inSlot.activeCount >= concurrency) return;
      this.#track(this.#inSlot(handle, JSON.parse(json))).catch(onError);
    });
    await subscriber.subscribe(this.#channel);
    const options = { connection: redis, prefix: keys.queues, skipVersionCheck: true, concurrency };
    this.#worker = new BullWorker<JobData>(queue, (job, token) => this.#track(this.#process(job, token)), {
      ...options,
      ...delivery,
    });
    this.#worker.on("error", onError).on("failed", (_, error) => onError(error));
  }

  stopTaking(): void {
    this.#worker?.pause(true).catch(this.#options.onError);
    // A paused worker that is already waiting would still take one job, such as the one that it hands back.
    this.#worker?.getBackend().disconnectBlocking(false).catch(this.#options.onError);
  }

  async close(): Promise<void> {
    await this.#worker?.close(true);
  }

  async #process(job: Job<JobData>, token: string | undefined): Promise<void> {
    const { redis, handle } = this.#options;
    if ((await this.#inSlot(handle, job.data)) === "done") return;
    await redis.publish(this.#channel, JSON.stringify(job.data));
    await job.moveToDelayed(
      Date.now() + Math.min(FIRST_REST_MS * job.attemptsStarted, LONGEST_REST_MS),
      token,
    );
    throw new DelayedError();
  }

  #track<Value>(work: Promise<Value>): Promise<Value> {
    this.handling.add(work);
    return work.finally(() => this.handling.delete(work));
  }
}
