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
  /** Attempts that have thrown and been tried again, ever. BullMQ keeps no failed job: the journal does. */
  readonly failed: number;
  readonly paused: boolean;
  /** When the job at the head of the queue became due. */
  readonly waitingSince: number | null;
}

export interface QueueSwitch {
  readonly format: number;
  readonly queue: Queue;
  readonly paused: boolean;
  readonly by: string;
  readonly at: number;
}

const SWITCH_FORMAT = 1;
const SWITCHES_KEPT = 100;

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

  /** Reads BullMQ's keys itself, since loading BullMQ would take most of the time of `status`. */
  async count(name: Queue): Promise<QueueCounts> {
    const redis = this.#redis;
    const key = (part: string) => `${this.#keys.queues}:${name}:${part}`;
    const [waiting, active, delayed, failed, paused, head] = await Promise.all([
      redis.llen(key("wait")),
      redis.llen(key("active")),
      redis.zcard(key("delayed")),
      redis.hget(this.#keys.failures, name),
      redis.hexists(key("meta"), "paused"),
      redis.lindex(key("wait"), -1),
    ]);
    const [addedAt, options] = head ? await redis.hmget(key(head), "timestamp", "opts") : [];
    const { delay = 0 }: { delay?: number } = JSON.parse(options ?? "{}");
    const waitingSince = addedAt ? Number(addedAt) + delay : null;
    return { waiting, active, delayed, failed: Number(failed), paused: paused === 1, waitingSince };
  }

  /** No worker takes a job from a paused queue. Those at work go on. */
  async setPaused(name: Queue, paused: boolean, by: string): Promise<void> {
    const queue = await this.queue(name);
    const entry: QueueSwitch = { format: SWITCH_FORMAT, queue: name, paused, by, at: Date.now() };
    // Recorded first, so that no crash leaves a pause without a name.
    await this.#redis.lpush(this.#keys.queueLog, JSON.stringify(entry));
    await (paused ? queue.pause() : queue.resume());
    await this.#redis.ltrim(this.#keys.queueLog, 0, SWITCHES_KEPT - 1);
  }

  /** Who has paused and resumed queues, the latest first. */
  async switches(): Promise<QueueSwitch[]> {
    const entries = await this.#redis.lrange(this.#keys.queueLog, 0, -1);
    // A write whose reply was lost is sent again.
    return [...new Set(entries)].map((entry): QueueSwitch => JSON.parse(entry));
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
