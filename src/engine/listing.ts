import type { Redis } from "ioredis";
import { totalOf } from "../core/accounts.ts";
import type { RunStatus } from "../core/context.ts";
import type { Reason } from "../core/results.ts";
import { reasonOf, type RunState, statusOf } from "../core/state.ts";
import type { Effect } from "./journal.ts";
import type { Keys } from "./keys.ts";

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

/** A run as of its last change of status. */
export interface RunSummary {
  readonly runId: string;
  readonly workflow: string;
  readonly subject?: string;
  readonly title?: string;
  readonly status: RunStatus;
  readonly reason?: Reason;
  readonly step: string;
  readonly spentUsd: number;
  readonly startedAt: number;
  readonly updatedAt: number;
}

export interface ListQuery {
  readonly status?: RunStatus;
  readonly offset?: number;
  readonly limit?: number;
}

/** Indexes over the journals, so that listing runs reads none of them. Nameless children are left out. */
export class Listing {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  /** Newest first. */
  async list({ status, offset = 0, limit }: ListQuery = {}): Promise<RunSummary[]> {
    const ids = await this.#redis.zrevrange(this.#keys.runs(status), offset, limit ? offset + limit - 1 : -1);
    const summaries = ids.length > 0 ? await this.#redis.hmget(this.#keys.summaries, ...ids) : [];
    return summaries.filter((json) => json !== null).map((json): RunSummary => JSON.parse(json));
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
    const [from, to] = [before && statusOf(before), statusOf(after)];
    if (from === to || (after.parent && !after.subject)) return [];
    const { id, subject } = after;
    const keys = this.#keys;
    const score = String(after.startedAt);
    return [
      from ? ["ZREM", keys.runs(from), id] : ["ZADD", keys.runs(), score, id],
      ["ZADD", keys.runs(to), score, id],
      ["HSET", keys.summaries, id, JSON.stringify(summarize(after))],
      ...(subject && !before ? [["HSET", keys.subjects, subject, id]] : []),
    ];
  }

  async effectsOfRemoval(state: RunState): Promise<Effect[]> {
    const { id, subject } = state;
    const keys = this.#keys;
    return [
      ["ZREM", keys.runs(), id],
      ["ZREM", keys.runs(statusOf(state)), id],
      ["HDEL", keys.summaries, id],
      ...(subject && (await this.latestOf(subject)) === id ? [["HDEL", keys.subjects, subject]] : []),
    ];
  }
}

function summarize(state: RunState): RunSummary {
  const { id: runId, workflow, subject, title, startedAt, updatedAt } = state;
  const standing = { status: statusOf(state), reason: reasonOf(state), step: state.visit.step };
  return {
    runId,
    workflow,
    subject,
    title,
    ...standing,
    spentUsd: totalOf(state).spentUsd,
    startedAt,
    updatedAt,
  };
}
