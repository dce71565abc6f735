import type { RunEvent } from "../core/events.ts";
import { evolve, replay } from "../core/evolve.ts";
import type { RunState } from "../core/state.ts";
import type { Queue } from "../core/step.ts";
import type { Engine } from "../engine/engine.ts";
import { UnknownRun } from "../engine/runs.ts";

const PAGE_SIZE = 500;

/** An event, and where it stands. It holds no state, of which a long journal would keep a copy for each event. */
export interface Entry {
  readonly event: RunEvent;
  /** The id of the run or branch whose journal holds the event. */
  readonly journal: string;
  readonly seq: number;
  /** The branch's workflow, unless the event is the run's own. */
  readonly branch: string | undefined;
  readonly step: string;
  readonly queue: Queue;
  /** The visit's place among those to this step, from 1. */
  readonly number: number;
  /** The step has been taken from a dead worker, and has recorded nothing since. */
  readonly takenOver: boolean;
}

/** Reads a run's journal together with its branches', each event once. Children that are runs in their own right are left out. */
export class RunReader {
  readonly #engine: Engine;
  readonly #runId: string;
  readonly #states = new Map<string, RunState>();
  readonly #separate = new Set<string>();

  constructor(engine: Engine, runId: string) {
    this.#engine = engine;
    this.#runId = runId;
  }

  get run(): RunState {
    const state = this.#states.get(this.#runId);
    if (!state) throw new UnknownRun(this.#runId);
    return state;
  }

  get branches(): RunState[] {
    return [...this.#states.values()].filter(({ id }) => id !== this.#runId);
  }

  /** What has happened since the last call, in order of time. */
  async read(): Promise<Entry[]> {
    const entries = await this.#readFrom(this.#runId);
    return entries.sort((a, b) => a.event.at - b.event.at);
  }

  async #readFrom(runId: string): Promise<Entry[]> {
    let entries: Entry[] = [];
    let state = this.#states.get(runId);
    for (let page: RunEvent[] | undefined; !page || page.length === PAGE_SIZE;) {
      page = await this.#engine.events(runId, state?.seq ?? 0, PAGE_SIZE);
      for (const event of page) {
        state = state ? evolve(state, event) : replay([event]);
        if (state) entries.push(this.#entry(event, state));
      }
    }
    if (!state) return entries;
    this.#states.set(runId, state);
    for (const child of state.children.values()) {
      if (await this.#isBranch(child.runId)) entries = entries.concat(await this.#readFrom(child.runId));
    }
    return entries;
  }

  #entry(event: RunEvent, { id, seq, workflow, visit, visits }: RunState): Entry {
    const branch = id === this.#runId ? undefined : workflow;
    const { step, queue } = visit;
    const takenOver = visit.takeoversSinceProgress > 0;
    return { event, journal: id, seq, branch, step, queue, number: visits[step] ?? 1, takenOver };
  }

  async #isBranch(runId: string): Promise<boolean> {
    if (this.#states.has(runId) || this.#separate.has(runId)) return this.#states.has(runId);
    const [first] = await this.#engine.events(runId, 0, 1);
    if (first?.type === "run.started" && first.subject !== undefined) this.#separate.add(runId);
    return first !== undefined && !this.#separate.has(runId);
  }
}
