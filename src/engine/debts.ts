import type { Redis } from "ioredis";
import { type Owed, owedBy } from "../core/owed.ts";
import type { RunState } from "../core/state.ts";
import type { Effect } from "./journal.ts";
import type { Keys } from "./keys.ts";

const RECHECK_AFTER_MS = 2000;
const BATCH_SIZE = 250;

/**
 * What runs are owed, written with the events that caused it and scored by when to check on it.
 * An entry stays until its run has moved on, so a job that is lost at any point is sent again.
 */
export class Debts {
  readonly #redis: Redis;
  readonly #key: string;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#key = keys.owed;
  }

  change(before: RunState | undefined, after: RunState | undefined): { effects: Effect[]; incurred: Owed[] } {
    const [was, is] = [entriesOf(before), entriesOf(after)];
    const incurred = [...is].filter(([entry]) => !was.has(entry));
    const due = (owed: Owed) => ((owed.kind === "job" && owed.notBefore) || Date.now()) + RECHECK_AFTER_MS;
    return {
      incurred: incurred.map(([, owed]) => owed),
      effects: [
        ...[...was.keys()].filter((entry) => !is.has(entry)).map((entry) => ["ZREM", this.#key, entry]),
        ...incurred.map(([entry, owed]) => ["ZADD", this.#key, String(due(owed)), entry]),
      ],
    };
  }

  /** The debts that are due a check. Taking them puts off their next one. */
  async takeDue(): Promise<Owed[]> {
    const now = Date.now();
    const entries = await this.#redis.zrangebyscore(this.#key, "-inf", now, "LIMIT", 0, BATCH_SIZE);
    if (entries.length === 0) return [];
    await this.#redis.zadd(this.#key, "XX", ...entries.flatMap((entry) => [now + RECHECK_AFTER_MS, entry]));
    return entries.map((entry): Owed => JSON.parse(entry));
  }

  count(): Promise<number> {
    return this.#redis.zcard(this.#key);
  }
}

function entriesOf(state: RunState | undefined): Map<string, Owed> {
  return new Map((state ? owedBy(state) : []).map((owed) => [JSON.stringify(owed), owed]));
}
