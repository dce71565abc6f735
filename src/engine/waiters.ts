import type { Redis } from "ioredis";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import type { Keys } from "./keys.ts";
import type { RedisLink } from "./redis/link.ts";
import type { Runs } from "./runs.ts";

/** A notice can be lost with a connection, so waiters also look for themselves now and then. */
const RECHECK_MS = 2000;

/** Wakes those who wait for a run to settle, whichever process settles it. */
export class Waiters {
  readonly #runs: Runs;
  readonly #link: RedisLink;
  readonly #keys: Keys;
  readonly #waiting = new Map<string, Set<Waiter>>();
  #subscribed: Promise<unknown> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(runs: Runs, link: RedisLink, keys: Keys) {
    this.#runs = runs;
    this.#link = link;
    this.#keys = keys;
    runs.on("settled", (state) => this.#offer(state));
  }

  async until(runId: string): Promise<RunState> {
    await (this.#subscribed ??= this.#subscribe(this.#link.duplicate()));
    return new Promise((resolve, reject) => {
      this.#waiting.getOrInsert(runId, new Set()).add({ resolve, reject });
      this.#check(runId);
    });
  }

  close(): void {
    clearInterval(this.#timer);
    for (const runId of this.#waiting.keys()) this.#refuse(runId, new Error("The engine was closed."));
  }

  #subscribe(subscriber: Redis): Promise<unknown> {
    this.#timer = setInterval(() => {
      if (this.#link.client.status === "ready") for (const runId of this.#waiting.keys()) this.#check(runId);
    }, RECHECK_MS);
    // Put off a turn, by when a run that settled in this process has woken its waiters without a read.
    subscriber.on("message", (_, runId: string) => setImmediate(() => this.#check(runId)));
    return subscriber.subscribe(this.#keys.settled);
  }

  #check(runId: string): void {
    if (!this.#waiting.has(runId)) return;
    this.#runs.load(runId).then(
      (state) => this.#offer(state),
      (error: unknown) => this.#refuse(runId, error),
    );
  }

  #offer(state: RunState): void {
    if (!isSettled(statusOf(state))) return;
    for (const { resolve } of this.#take(state.id)) resolve(state);
  }

  #refuse(runId: string, error: unknown): void {
    for (const { reject } of this.#take(runId)) reject(error);
  }

  #take(runId: string): Iterable<Waiter> {
    const waiters = this.#waiting.get(runId) ?? [];
    this.#waiting.delete(runId);
    return waiters;
  }
}

interface Waiter {
  readonly resolve: (state: RunState) => void;
  readonly reject: (error: unknown) => void;
}
