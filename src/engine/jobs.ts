import type { Queue as BullQueue } from "bullmq";
import type { Redis } from "ioredis";
import type { OwedJob } from "../core/owed.ts";
import type { Queue } from "../core/step.ts";
import type { Keys } from "./keys.ts";

export interface JobData {
  readonly runId: string;
  readonly dispatch: number;
}

export interface QueueCounts {
  readonly waiting: number;
  readonly active: number;
  readonly delayed: number;
}

/** Puts steps on BullMQ's queues. A job only points into a journal, so sending one twice is harmless. */
export class Jobs {
  readonly #redis: Redis;
  readonly #keys: Keys;
  readonly #onError: (error: unknown) => void;
  readonly #queues = new Map<Queue, Promise<BullQueue<JobData>>>();
  readonly #batches = new Map<Queue, OwedJob[]>();
  readonly #sending = new Set<Promise<unknown>>();

  constructor(redis: Redis, keys: Keys, onError: (error: unknown) => void) {
    this.#redis = redis;
    this.#keys = keys;
    this.#onError = onError;
  }

  /** Does not wait: jobs sent in one tick share a round trip, and one that fails is still owed. */
  send(job: OwedJob): void {
    const batch = this.#batches.get(job.queue);
    if (batch) return void batch.push(job);
    this.#batches.set(job.queue, [job]);
    const sending = this.#sendBatch(job.queue)
      .catch(this.#onError)
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  async flush(): Promise<void> {
    await Promise.all(this.#sending);
  }

  async count(name: Queue): Promise<QueueCounts> {
    const queue = await this.queue(name);
    const { waiting = 0, active = 0, delayed = 0 } = await queue.getJobCounts("waiting", "active", "delayed");
    return { waiting, active, delayed };
  }

  queue(name: Queue): Promise<BullQueue<JobData>> {
    const queue = this.#queues.get(name) ?? this.#open(name);
    this.#queues.set(name, queue);
    return queue;
  }

  async #open(name: Queue): Promise<BullQueue<JobData>> {
    // Loaded late, because commands that only read journals start faster without it.
    const { Queue } = await import("bullmq");
    const queue = new Queue<JobData>(name, {
      connection: this.#redis,
      prefix: this.#keys.queues,
      // The connection has made its own check, and BullMQ's prints a warning.
      skipVersionCheck: true,
      // A kept job would swallow the resending of its id.
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    return queue.on("error", this.#onError);
  }

  async #sendBatch(name: Queue): Promise<void> {
    const [queue] = await Promise.all([
      this.queue(name),
      new Promise((resolve) => process.nextTick(resolve)),
    ]);
    const batch = this.#batches.get(name) ?? [];
    this.#batches.delete(name);
    await queue.addBulk(
      batch.map(({ runId, dispatch, notBefore = 0 }) => ({
        name: "step",
        data: { runId, dispatch },
        opts: { jobId: `run-${runId}-${dispatch}`, delay: Math.max(0, Math.ceil(notBefore - Date.now())) },
      })),
    );
  }
}
