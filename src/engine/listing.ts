import type { Redis } from "ioredis";
import { totalOf } from "../core/accounts.ts";
import type { RunStatus } from "../core/context.ts";
import type { Reason } from "../core/results.ts";
import { reasonOf, type RunState, statusOf } from "../core/state.ts";
import type { Effect } from "./journal.ts";
import type { Keys } from "./keys.ts";
import { Notices } from "./notices.ts";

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

const SUMMARY_FORMAT = 1;

/** A run as of its last change of status. */
export interface RunSummary {
  readonly format: number;
  readonly runId: string;
  readonly parentId?: string;
  readonly workflow: string;
  readonly subject?: string;
  readonly title?: string;
  readonly status: RunStatus;
  readonly reason?: Reason;
  readonly ended: boolean;
  readonly step: string;
  readonly visitId: number;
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
  /** The summary of each run that has ended or come to need a person. */
  readonly notices: Notices;
  readonly #redis: Redis;
  readonly #keys: Keys;
  #all: { readonly revision: string | null; readonly runs: Promise<RunSummary[]> } | undefined;

  constructor(redis: Redis, keys: Keys) {
    this.notices = new Notices(redis, keys);
    this.#redis = redis;
    this.#keys = keys;
  }

  /** Newest first. */
  async list({ status, offset = 0, limit }: ListQuery = {}): Promise<RunSummary[]> {
    const ids = await this.#redis.zrevrange(this.#keys.runs(status), offset, limit ? offset + limit - 1 : -1);
    const summaries = ids.length > 0 ? await this.#redis.hmget(this.#keys.summaries, ids) : [];
    return summaries.filter((json) => json !== null).map((json): RunSummary => JSON.parse(json));
  }

  /** Every run, newest first. They are read again only after a change. */
  async all(): Promise<readonly RunSummary[]> {
    const revision = await this.#redis.get(this.#keys.revision);
    if (this.#all?.revision !== revision) this.#all = { revision, runs: this.list() };
    return this.#all.runs;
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
      ["INCR", keys.revision],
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
      ["INCR", keys.revision],
    ];
  }
}

export function summarize(state: RunState): RunSummary {
  const { id: runId, workflow, subject, title, startedAt, updatedAt } = state;
  const standing = { status: statusOf(state), reason: reasonOf(state), step: state.visit.step };
  return {
    format: SUMMARY_FORMAT,
    runId,
    parentId: state.parent?.runId,
    workflow,
    subject,
    title,
    ...standing,
    ended: state.ending !== undefined,
    visitId: state.visit.id,
    spentUsd: totalOf(state).spentUsd,
    startedAt,
    updatedAt,
  };
}
