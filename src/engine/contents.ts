import { createHash } from "node:crypto";
import type { Redis } from "ioredis";
import type { Contents } from "../core/contents.ts";
import type { Keys } from "./keys.ts";

const CONTENT_FORMAT = 1;
/** Content is stored before the journal names it, so the newest is spared by a sweep. */
const GRACE_MS = 60 * 60_000;

const deleteUnlessRenewed = `
if tonumber(redis.call("ZSCORE", KEYS[1], ARGV[1]) or 0) > tonumber(ARGV[2]) then return 0 end
redis.call("ZREM", KEYS[1], ARGV[1])
return redis.call("DEL", KEYS[2])`;

/** Each content under its hash, and an index of when each was last stored. */
export class SharedContents implements Contents {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  async put(bytes: Buffer): Promise<string> {
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    await this.#redis.zadd(this.#keys.contents, Date.now(), sha256);
    await this.#redis.set(this.#keyOf(sha256), bytes, "NX");
    return sha256;
  }

  async get(sha256: string): Promise<Buffer | undefined> {
    return (await this.#redis.getBuffer(this.#keyOf(sha256))) ?? undefined;
  }

  /** Deletes what no journal names any more, and gives the count. */
  async sweep(storedBefore = Date.now() - GRACE_MS): Promise<number> {
    const { contents, journal } = this.#keys;
    const unnamed = new Set(await this.#redis.zrangebyscore(contents, 0, storedBefore));
    const journals: AsyncIterable<string[]> = this.#redis.scanStream({ match: journal("*"), count: 1000 });
    for await (const keys of journals) {
      for (const key of keys) {
        if (unnamed.size === 0) return 0;
        const text = (await this.#redis.lrange(key, 0, -1)).join();
        for (const [sha256] of text.matchAll(/\b[\da-f]{64}\b/g)) unnamed.delete(sha256);
      }
    }
    let count = 0;
    for (const sha256 of unnamed) {
      count += Number(
        await this.#redis.eval(deleteUnlessRenewed, 2, contents, this.#keyOf(sha256), sha256, storedBefore),
      );
    }
    return count;
  }

  #keyOf(sha256: string): string {
    return this.#keys.content(CONTENT_FORMAT, sha256);
  }
}
