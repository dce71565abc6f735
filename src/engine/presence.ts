import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { Queue } from "../core/step.ts";
import type { Keys } from "./keys.ts";

export interface WorkerInfo {
  readonly id: string;
  readonly host: string;
  readonly pid: number;
  readonly concurrency: Partial<Record<Queue, number>>;
  /** Set for a worker that serves only this run and those below it. */
  readonly onlyRun?: string;
  readonly startedAt: number;
}

const BEAT_INTERVAL_MS = 1000;
/** A worker that is connected but silent may only be starved of CPU. */
const FROZEN_AFTER_MS = 20_000;
const DEAD_AFTER_MS = 1500;
/** After an outage, the other workers need time to reconnect too. */
const OUTAGE_GRACE_MS = 5000;
/** With no beat of our own for this long, Redis was frozen, full or cut off, or this machine slept. */
const OUTAGE_AFTER_MS = 5000;

/**
 * Tells a dead worker from a slow one. The kernel closes a killed worker's connection at once,
 * which ends its subscription; a frozen worker keeps the connection but stops its heartbeat.
 */
export class Presence {
  readonly #redis: Redis;
  readonly #subscriber: Redis;
  readonly #keys: Keys;
  readonly #info: WorkerInfo;
  #timer: NodeJS.Timeout | undefined;
  #listeningSince = Date.now();
  #lastBeatAt = Date.now();
  #graceUntil = 0;

  constructor(redis: Redis, subscriber: Redis, keys: Keys, info: WorkerInfo) {
    this.#redis = redis;
    this.#subscriber = subscriber;
    this.#keys = keys;
    this.#info = info;
  }

  async start(onError: (error: unknown) => void): Promise<void> {
    await Promise.all([this.#subscriber.subscribe(this.#keys.worker(this.#info.id)), this.#beat()]);
    this.#redis.on("ready", this.#outageEnded);
    this.#timer = setInterval(() => {
      if (this.#redis.status === "ready") this.#beat().catch(onError);
    }, BEAT_INTERVAL_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#redis.off("ready", this.#outageEnded);
    this.#subscriber.disconnect();
  }

  /** For a worker that has just disconnected, waits the moment that it takes to be sure. */
  async isGone(worker: string): Promise<boolean> {
    for (;;) {
      const [connected, ttl] = await Promise.all([
        isConnected(this.#redis, this.#keys, worker),
        this.#redis.pttl(this.#keys.worker(worker)),
      ]);
      this.#noticeOutage();
      // Silence counts only for as long as we could have heard the worker ourselves.
      const silence = Math.min(ttl < 0 ? Infinity : FROZEN_AFTER_MS - ttl, Date.now() - this.#listeningSince);
      if (connected) return silence >= FROZEN_AFTER_MS;
      if (silence >= DEAD_AFTER_MS && Date.now() >= this.#graceUntil) return true;
      await sleep(100, undefined, { ref: false });
    }
  }

  readonly #outageEnded = () => {
    this.#listeningSince = Date.now();
    this.#graceUntil = this.#listeningSince + OUTAGE_GRACE_MS;
  };

  /** Not every outage breaks the connection. */
  #noticeOutage(): void {
    if (Date.now() - this.#lastBeatAt > OUTAGE_AFTER_MS) this.#outageEnded();
  }

  async #beat(): Promise<void> {
    const { id } = this.#info;
    await Promise.all([
      this.#redis.set(this.#keys.worker(id), JSON.stringify(this.#info), "PX", FROZEN_AFTER_MS),
      this.#redis.sadd(this.#keys.workers, id),
    ]);
    this.#noticeOutage();
    this.#lastBeatAt = Date.now();
  }
}

export async function liveWorkers(redis: Redis, keys: Keys): Promise<WorkerInfo[]> {
  const lookUp = async (id: string): Promise<WorkerInfo[]> => {
    const [info, connected] = await Promise.all([redis.get(keys.worker(id)), isConnected(redis, keys, id)]);
    if (info === null) await redis.srem(keys.workers, id);
    return info !== null && connected ? [JSON.parse(info)] : [];
  };
  return (await Promise.all((await redis.smembers(keys.workers)).map(lookUp))).flat();
}

async function isConnected(redis: Redis, keys: Keys, worker: string): Promise<boolean> {
  const [, subscribers] = await redis.pubsub("NUMSUB", keys.worker(worker));
  return Number(subscribers) > 0;
}
