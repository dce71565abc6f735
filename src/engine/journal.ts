import { randomBytes } from "node:crypto";
import type { Redis, Result } from "ioredis";
import type { RunEvent } from "../core/events.ts";
import type { Keys } from "./keys.ts";

/** A Redis command that must happen together with an append, or not at all. */
export type Effect = readonly string[];

/** `missed` is null when the journal is shorter than expected: the run was removed, or Redis lost data. */
export type Appended = { readonly done: true } | { readonly done: false; readonly missed: RunEvent[] | null };

const appendScript = `
local expected = tonumber(ARGV[1])
local length = redis.call("LLEN", KEYS[1])
if length ~= expected then return redis.call("LRANGE", KEYS[1], expected, -1) end
local effects = cjson.decode(ARGV[2])
if #ARGV > 2 then redis.call("RPUSH", KEYS[1], unpack(ARGV, 3)) end
for _, command in ipairs(effects) do redis.call(unpack(command)) end
return 1`;

declare module "ioredis" {
  interface RedisCommander<Context> {
    appendEvents(
      key: string,
      expected: number,
      effects: string,
      events: string[],
    ): Result<1 | string[], Context>;
  }
}

/** Each run's events, as a list of JSON lines that only ever grows. */
export class Journal {
  readonly #redis: Redis;
  readonly #keys: Keys;
  readonly #writer = randomBytes(6).toString("base64url");
  #writes = 0;

  constructor(redis: Redis, keys: Keys) {
    this.#redis = redis;
    this.#keys = keys;
    redis.defineCommand("appendEvents", { numberOfKeys: 1, lua: appendScript });
  }

  async read(runId: string, from = 0, count = Infinity): Promise<RunEvent[]> {
    const last = count === Infinity ? -1 : from + count - 1;
    return parseEvents(await this.#redis.lrange(this.#keys.journal(runId), from, last));
  }

  /** The first line names its write, so that a write resent after a lost reply is known as our own. */
  serialize(events: readonly RunEvent[]): string[] {
    const write = this.#writer + (this.#writes++).toString(36);
    return events.map((event, index) => JSON.stringify(index === 0 ? { ...event, write } : event));
  }

  async append(
    runId: string,
    expected: number,
    lines: string[],
    effects: readonly Effect[],
  ): Promise<Appended> {
    const reply = await this.#redis.appendEvents(
      this.#keys.journal(runId),
      expected,
      JSON.stringify(effects),
      lines,
    );
    if (reply === 1 || reply[0] === lines[0]) return { done: true };
    return { done: false, missed: reply.length > 0 ? parseEvents(reply) : null };
  }
}

export function parseEvents(lines: readonly string[]): RunEvent[] {
  return lines.map((line): RunEvent => JSON.parse(line));
}
