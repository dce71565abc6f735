import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Service } from "../core/context.ts";
import { release } from "../core/decide/attempts.ts";
import { owedBy } from "../core/owed.ts";
import { type Queue, queues } from "../core/step.ts";
import type { Surroundings } from "./attempt.ts";
import { Consumer, type Handled } from "./consumer.ts";
import type { JobData, Jobs } from "./jobs.ts";
import type { Keys } from "./keys.ts";
import { Presence, type WorkerInfo } from "./presence.ts";
import type { RedisLink } from "./redis/link.ts";
import { ancestors, relay } from "./relay.ts";
import { Runner } from "./runner.ts";
import { within } from "./within.ts";

export interface WorkerOptions {
  /** The queues to serve, and how many steps of each at once. */
  readonly concurrency: Partial<Record<Queue, number>>;
  readonly services?: Iterable<readonly [Service<unknown>, unknown]>;
  /** Serves only this run and those below it, so that one command never spends on another's behalf. */
  readonly onlyRun?: string;
  /** Takes secrets out of a step's error before it is journalled. It must not throw. */
  readonly redact?: Surroundings["redact"];
}

export interface WorkerParts extends Omit<Surroundings, "services" | "redact"> {
  readonly link: RedisLink;
  readonly keys: Keys;
  readonly jobs: Jobs;
  readonly onError: (error: unknown) => void;
}

const TICK_MS = 500;
/** How long an aborted step may take to record what it holds and end its processes. */
const HAND_BACK_MS = 2000;

export class Worker {
  readonly info: WorkerInfo;
  readonly #parts: WorkerParts;
  readonly #presence: Presence;
  readonly #runner: Runner;
  readonly #consumers: Consumer[];
  #closing: Promise<void> | undefined;

  constructor(parts: WorkerParts, { concurrency, services = [], onlyRun, redact }: WorkerOptions) {
    const { link, keys, onError } = parts;
    const id = randomBytes(5).toString("hex");
    const subscriber = link.duplicate();
    this.info = { id, host: hostname(), pid: process.pid, concurrency, onlyRun, startedAt: Date.now() };
    this.#parts = parts;
    this.#presence = new Presence(link.client, subscriber, keys, this.info);
    // By name, since a user's module may be loaded twice and so define its service twice.
    const byName = new Map([...services].map(([{ serviceName }, value]) => [serviceName, value]));
    this.#runner = new Runner({ ...parts, services: byName, redact }, id, (other) =>
      this.#presence.isGone(other),
    );
    const shared = { redis: link.client, subscriber, keys, onError, handle: this.#handle };
    this.#consumers = queues.flatMap((queue) =>
      concurrency[queue] ? [new Consumer({ ...shared, queue, concurrency: concurrency[queue] })] : [],
    );
  }

  async start(): Promise<void> {
    await this.#presence.start(this.#parts.onError);
    await Promise.all(this.#consumers.map((consumer) => consumer.start()));
    void this.#tickUntilClosed();
  }

  /** Lets each step go on to its next record, then hands it back. */
  async drain(): Promise<void> {
    const handling = this.#stopTaking();
    for (const attempt of this.#runner.attempts) attempt.yieldSoon();
    await Promise.allSettled(handling);
    await this.close();
  }

  /** Hands every step back at once. */
  close(): Promise<void> {
    return (this.#closing ??= this.#handBack());
  }

  async #handBack(): Promise<void> {
    const handling = this.#stopTaking();
    for (const attempt of this.#runner.attempts) attempt.abort();
    await within(HAND_BACK_MS, handling);
    const releasing = [...this.#runner.attempts].map((deaf) => deaf.write(release));
    await within(TICK_MS, releasing);
    await within(TICK_MS, [this.#parts.jobs.flush()]);
    await within(TICK_MS, [Promise.all(this.#consumers.map((consumer) => consumer.close()))]);
    this.#presence.stop();
  }

  /** Gives the jobs that are still in hand. */
  #stopTaking(): Promise<unknown>[] {
    this.#runner.close();
    for (const consumer of this.#consumers) consumer.stopTaking();
    return this.#consumers.flatMap((consumer) => [...consumer.handling]);
  }

  readonly #handle = async (job: JobData): Promise<Handled> => {
    const served = this.info.onlyRun === undefined || (await this.#serves(job.runId));
    if (served && (await this.#runner.handle(job)) === "done") return "done";
    const run = await this.#parts.runs.load(job.runId);
    return owedBy(run).some((owed) => owed.kind === "job" && owed.dispatch === job.dispatch)
      ? "declined"
      : "done";
  };

  async #serves(runId: string): Promise<boolean> {
    if (runId === this.info.onlyRun) return true;
    const { runs } = this.#parts;
    return (await ancestors(runs, await runs.load(runId))).some(({ id }) => id === this.info.onlyRun);
  }

  async #tickUntilClosed(): Promise<void> {
    while (!this.#closing) {
      const slow = [...this.#runner.attempts].filter(({ startedAt }) => Date.now() - startedAt > TICK_MS);
      const chores = [this.#reconcile(), ...slow.map((attempt) => attempt.lookForNews())];
      await Promise.all(chores.map((chore) => chore.catch(this.#parts.onError)));
      await sleep(TICK_MS, undefined, { ref: false });
    }
  }

  /** Makes good what a crash left undone between a journal write and its consequences. */
  async #reconcile(): Promise<void> {
    const { runs, jobs, onError } = this.#parts;
    const relayFrom = async (runId: string) => relay(runs, await runs.load(runId));
    for (const owed of await runs.debts.takeDue()) {
      if (owed.kind === "job") jobs.send(owed);
      // One run that cannot be read must not hold up those behind it.
      else await relayFrom(owed.runId).catch(onError);
    }
  }
}
