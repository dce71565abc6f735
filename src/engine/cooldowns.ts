import type { Redis } from "ioredis";
import type { Cooldown, Cooldowns } from "../core/context.ts";
import type { Keys } from "./keys.ts";

export interface NamedCooldown extends Cooldown {
  readonly name: string;
}

/** One sorted set, scored by when each pause ends. */
export class SharedCooldowns implements Cooldowns {
  readonly #redis: Redis;
  readonly #key: string;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#key = keys.cooldowns;
  }

  /** Those in force, the longest first. */
  async list(): Promise<NamedCooldown[]> {
    const entries = await this.#redis.zrevrangebyscore(this.#key, "+inf", `(${Date.now()}`);
    return entries.map((entry): NamedCooldown => JSON.parse(entry));
  }

  async get(name: string): Promise<Cooldown | undefined> {
    return (await this.list()).find((cooldown) => cooldown.name === name);
  }

  async extend(name: string, { until, why }: Cooldown): Promise<void> {
    await this.#redis.zadd(this.#key, until, JSON.stringify({ name, until, why }));
    await this.#redis.zremrangebyscore(this.#key, "-inf", Date.now());
  }

  async clear(): Promise<void> {
    await this.#redis.del(this.#key);
  }
}
