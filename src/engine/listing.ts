import type { Redis } from "ioredis";
import type { RunStatus } from "../core/context.ts";
import { type RunState, statusOf } from "../core/state.ts";
import type { Effect } from "./journal.ts";
import type { Keys } from "./keys.ts";
import { Notices } from "./notices.ts";
import { SummaryCache } from "./summary-cache.ts";
import { parseSummaries, type RunSummary, summarize } from "./summary.ts";

export const runStatuses = [
  "queued",
  "running",
  "waiting",
  "paused",
  "blocked",
  "passed",
  "failed",
  "cancelled",
] as const satisfies RunStatus[];

export interface ListQuery {
  readonly status?: RunStatus;
  readonly offset?: number;
  readonly limit?: number;
}

/** Indexes over the journals, so that listing runs reads none of them. Nameless children are left out. */
export class Listing {
  /** The summary of each run that has ended or come to need a person. */
  readonly notices: Notices;
  readonly #redis: Redis;
  readonly #keys: Keys;
  readonly #cache: SummaryCache;

  constructor(redis: Redis, keys: Keys) {
    this.notices = new Notices(redis, keys);
    this.#cache = new SummaryCache(redis, keys);
    this.#redis = redis;
    this.#keys = keys;
  }

  /** Newest first. */
  async list({ status, offset = 0, limit }: ListQuery = {}): Promise<RunSummary[]> {
    const ids = await this.#redis.zrevrange(this.#keys.runs(status), offset, limit ? offset + limit - 1 : -1);
    return ids.length > 0 ? parseSummaries(await this.#redis.hmget(this.#keys.summaries, ids)) : [];
  }

  /** Every run, newest first. */
  all(): Promise<readonly RunSummary[]> {
    return this.#cache.read();
  }

  async count(): Promise<Record<RunStatus, number>> {
    const counts = runStatuses.map(async (status) => [
      status,
      await this.#redis.zcard(this.#keys.runs(status)),
    ]);
    return Object.fromEntries(await Promise.all(counts));
  }

  async latestOf(subject: string): Promise<string | undefined> {
    return (await this.#redis.hget(this.#keys.subjects, subject)) ?? undefined;
  }

  effectsOfChange(before: RunState | undefined, after: RunState): Effect[] {
    const failed = before && after.visit.errors > before.visit.errors;
    const failures = failed ? [["HINCRBY", this.#keys.failures, after.visit.queue, "1"]] : [];
    return [...failures, ...this.#effectsOnLists(before, after)];
  }

  #effectsOnLists(before: RunState | undefined, after: RunState): Effect[] {
    const [from, to] = [before && statusOf(before), statusOf(after)];
    if (from === to || (after.parent && !after.subject)) return [];
    const { id, subject } = after;
    const keys = this.#keys;
    const score = String(after.startedAt);
    const summary = JSON.stringify(summarize(after));
    return [
      from ? ["ZREM", keys.runs(from), id] : ["ZADD", keys.runs(), score, id],
      ["ZADD", keys.runs(to), score, id],
      ["HSET", keys.summaries, id, summary],
      this.#cache.effectOfChange(id),
      ...(after.ending || to === "blocked" ? [this.notices.effectOf(summary)] : []),
      ...(subject && !before ? [["HSET", keys.subjects, subject, id]] : []),
    ];
  }

  /** The subject's entry stays, so that its next run gets a new id. */
  effectsOfRemoval(state: RunState): Effect[] {
    const { id } = state;
    const keys = this.#keys;
    return [
      ["ZREM", keys.runs(), id],
      ["ZREM", keys.runs(statusOf(state)), id],
      ["HDEL", keys.summaries, id],
      this.#cache.effectOfChange(id),
    ];
  }
}
