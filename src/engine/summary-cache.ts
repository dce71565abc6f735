import type { Redis } from "ioredis";
import pLimit from "p-limit";
import type { Effect } from "./journal.ts";
import type { Keys } from "./keys.ts";
import { parseSummaries, type RunSummary } from "./summary.ts";

/** A reader that falls further behind than this reads every summary again. */
const CHANGES_KEPT = 1000;

/** Every run's summary, held in memory and kept current from a stream that names the runs that have changed. */
export class SummaryCache {
  readonly #redis: Redis;
  readonly #keys: Keys;
  readonly #inTurn = pLimit(1);
  #runs: readonly RunSummary[] = [];
  #lastChange: string | undefined;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  effectOfChange(runId: string): Effect {
    return ["XADD", this.#keys.changes, "MAXLEN", "~", String(CHANGES_KEPT), "*", "run", runId];
  }

  /** Newest first. */
  read(): Promise<readonly RunSummary[]> {
    return this.#inTurn(async () => {
      const { changes, summaries } = this.#keys;
      const entries = await this.#redis.xrange(changes, this.#lastChange ?? "-", "+");
      const [known, ...news] = entries;
      if (!known || known[0] !== this.#lastChange) {
        this.#runs = newestFirst(parseSummaries(await this.#redis.hvals(summaries)));
      } else if (news.length > 0) {
        const changed = new Set(news.map(([, [, runId = ""]]) => runId));
        const fresh = parseSummaries(await this.#redis.hmget(summaries, [...changed]));
        this.#runs = newestFirst(fresh.concat(this.#runs.filter(({ runId }) => !changed.has(runId))));
      }
      this.#lastChange = entries.at(-1)?.[0];
      return this.#runs;
    });
  }
}

function newestFirst(runs: RunSummary[]): RunSummary[] {
  return runs.sort((a, b) => b.startedAt - a.startedAt || (a.runId < b.runId ? 1 : -1));
}
