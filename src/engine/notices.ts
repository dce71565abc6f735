import type { Redis } from "ioredis";
import type { Effect } from "./journal.ts";
import type { Keys } from "./keys.ts";

export interface Notice {
  /** The same each time that the notice is offered. */
  readonly id: string;
  readonly body: string;
}

/** How long a taker has to acknowledge a notice. It doubles each time that the notice is taken. */
export const LEASE_MS = 10_000;
const LONGEST_LEASE_MS = 600_000;
const KEPT = 1000;
const BATCH_SIZE = 20;
const [group, consumer] = ["takers", "any"];

type Pending = [id: string, consumer: string, idleMs: number, takes: number];
type StreamEntry = [id: string, fields: [name: string, body: string] | null];

/**
 * An outbox. A notice is written together with the event that it tells of, is held by one process
 * at a time, and is offered again until it is acknowledged.
 */
export class Notices {
  /** Whether this process has written any. */
  posted = false;
  readonly #redis: Redis;
  readonly #key: string;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#key = keys.notices;
  }

  effectOf(body: string): Effect {
    this.posted = true;
    return ["XADD", this.#key, "MAXLEN", "~", String(KEPT), "*", "body", body];
  }

  /** Notices from before the project's first subscription are never offered. */
  async subscribe(): Promise<void> {
    await this.#redis.xgroup("CREATE", this.#key, group, "$", "MKSTREAM").catch((error: unknown) => {
      if (!String(error).includes("BUSYGROUP")) throw error;
    });
  }

  async take(): Promise<Notice[]> {
    const entries = [...(await this.#takeLapsed()), ...(await this.#takeNew())];
    return entries.flatMap(([id, fields]) => (fields ? [{ id, body: fields[1] }] : []));
  }

  async acknowledge(id: string): Promise<void> {
    await this.#redis.xack(this.#key, group, id);
  }

  async #takeNew(): Promise<StreamEntry[]> {
    const source = ["STREAMS", this.#key, ">"] as const;
    const reply = await this.#redis.xreadgroup("GROUP", group, consumer, "COUNT", BATCH_SIZE, ...source);
    return (reply as [key: string, entries: StreamEntry[]][] | null)?.[0]?.[1] ?? [];
  }

  async #takeLapsed(): Promise<StreamEntry[]> {
    const pending = (await this.#redis.xpending(this.#key, group, "-", "+", KEPT)) as Pending[];
    const lapsed = pending
      .filter(([, , idleMs, takes]) => idleMs >= Math.min(LEASE_MS * 2 ** (takes - 1), LONGEST_LEASE_MS))
      .slice(0, BATCH_SIZE)
      .map(([id]) => id);
    if (lapsed.length === 0) return [];
    // A claim resets the idle time, so of two processes that try, one gets nothing.
    const claimed = await this.#redis.xclaim(this.#key, group, consumer, LEASE_MS, ...lapsed);
    return (claimed as (StreamEntry | null)[]).filter((entry) => entry !== null);
  }
}
