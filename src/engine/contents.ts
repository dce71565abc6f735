import { createHash } from "node:crypto";
import type { Redis } from "ioredis";
import type { Contents } from "../core/contents.ts";
import type { Keys } from "./keys.ts";

const contentFormat = 1;

export class SharedContents implements Contents {
  readonly #redis: Redis;
  readonly #keys: Keys;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
  }

  async put(bytes: Buffer): Promise<string> {
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    await this.#redis.set(this.#keys.content(contentFormat, sha256), bytes, "NX");
    return sha256;
  }

  async get(sha256: string): Promise<Buffer | undefined> {
    return (await this.#redis.getBuffer(this.#keys.content(contentFormat, sha256))) ?? undefined;
  }
}
