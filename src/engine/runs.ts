import { EventEmitter } from "node:events";
import type { Redis } from "ioredis";
import { LRUCache } from "lru-cache";
import type { Decision } from "../core/decide/decision.ts";
import { SetupError } from "../core/errors.ts";
import type { Change } from "../core/events.ts";
import { evolve, replay } from "../core/evolve.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import { Debts } from "./debts.ts";
import type { Jobs } from "./jobs.ts";
import { Journal, parseEvents } from "./journal.ts";
import type { Keys } from "./keys.ts";
import { Listing } from "./listing.ts";

export class UnknownRun extends SetupError {
  constructor(runId: string) {
    super(`There is no run ${runId}.`);
  }
}

interface Updated {
  readonly state: RunState;
  readonly changed: boolean;
}

/** The one way to read and change a run: decide on its state, then append unless another write came first. */
export class Runs extends EventEmitter<{ settled: [RunState] }> {
  readonly journal: Journal;
  readonly listing: Listing;
  readonly debts: Debts;
  readonly #keys: Keys;
  readonly #jobs: Jobs;
  /** Spares a step from rereading its run's history. A stale entry is caught by the append. */
  readonly #cache = new LRUCache<string, RunState>({ max: 2000 });

  constructor(redis: Redis, keys: Keys, jobs: Jobs) {
    super();
    this.journal = new Journal(redis, keys);
    this.listing = new Listing(redis, keys);
    this.debts = new Debts(redis, keys);
    this.#keys = keys;
    this.#jobs = jobs;
  }

  async find(runId: string): Promise<RunState | undefined> {
    const known = this.#cache.get(runId);
    const events = await this.journal.read(runId, known?.seq);
    const state = known ? events.reduce(evolve, known) : replay(events);
    return state && this.#remember(state);
  }

  async load(runId: string): Promise<RunState> {
    const state = await this.find(runId);
    if (!state) throw new UnknownRun(runId);
    return state;
  }

  /** Gives the existing run if the id is taken. */
  async create(runId: string, changes: Change[]): Promise<RunState> {
    return (await this.#append(runId, undefined, changes)).state;
  }

  async update(runId: string, decide: Decision): Promise<Updated> {
    const cached = this.#cache.get(runId);
    // Only a write proves a cached state current, so a decision not to write is made on a fresh one.
    let changes = cached ? changesOrNone(decide, cached) : [];
    let state = cached && changes.length > 0 ? cached : await this.load(runId);
    for (;;) {
      if (changes.length === 0) changes = decide(state, Date.now());
      if (changes.length === 0) return { state, changed: false };
      const result: Updated = await this.#append(runId, state, changes);
      if (result.changed) return result;
      [state, changes] = [result.state, []];
    }
  }

  /** Refuses a run that has changed since `state` was read, as by a retry. */
  async remove(state: RunState): Promise<void> {
    const effects = [
      ["DEL", this.#keys.journal(state.id)],
      ...this.debts.change(state, undefined).effects,
      ...this.listing.effectsOfRemoval(state),
    ];
    const { done } = await this.journal.append(state.id, state.seq, [], effects);
    if (!done) throw new SetupError(`${state.id} changed while it was being removed, so it was kept.`);
    this.#cache.delete(state.id);
  }

  async #append(runId: string, before: RunState | undefined, changes: Change[]): Promise<Updated> {
    const at = Date.now();
    const lines = this.journal.serialize(changes.map((change) => ({ ...change, at })));
    // Folding the parsed lines gives this process exactly the state that any other would read.
    const events = parseEvents(lines);
    const after = before ? events.reduce(evolve, before) : replay(events);
    if (!after) throw new UnknownRun(runId);

    const settles = isSettled(statusOf(after));
    const { effects, incurred } = this.debts.change(before, after);
    effects.push(...this.listing.effectsOfChange(before, after));
    if (settles) effects.push(["PUBLISH", this.#keys.settled, runId]);

    const appended = await this.journal.append(runId, before?.seq ?? 0, lines, effects);
    if (!appended.done) {
      if (before && appended.missed) {
        return { state: this.#remember(appended.missed.reduce(evolve, before)), changed: false };
      }
      this.#cache.delete(runId);
      return { state: await this.load(runId), changed: false };
    }
    for (const owed of incurred) if (owed.kind === "job" && !after.visit.holder) this.#jobs.send(owed);
    this.#remember(after);
    if (settles) this.emit("settled", after);
    return { state: after, changed: true };
  }

  #remember(state: RunState): RunState {
    if (state.ending && state.unrelayed === undefined) this.#cache.delete(state.id);
    else if (state.seq >= (this.#cache.peek(state.id)?.seq ?? 0)) this.#cache.set(state.id, state);
    return state;
  }
}

function changesOrNone(decide: Decision, state: RunState): Change[] {
  try {
    return decide(state, Date.now());
  } catch {
    return [];
  }
}
