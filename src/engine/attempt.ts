import { ReplyError } from "ioredis";
import pRetry from "p-retry";
import type { Catalogue } from "../core/catalogue.ts";
import type { Cooldowns, Service, StepContext } from "../core/context.ts";
import { type Decision, factChanges, fenced } from "../core/decide/decision.ts";
import { SetupError } from "../core/errors.ts";
import { type Fact, type FactType, isFact } from "../core/facts.ts";
import { latestIn, type RunState, viewOf } from "../core/state.ts";
import { budgetOf } from "./budget.ts";
import { childrenOf } from "./children.ts";
import type { Runs } from "./runs.ts";

export interface Surroundings {
  readonly runs: Runs;
  readonly catalogue: Catalogue;
  readonly cooldowns: Cooldowns;
  readonly services: ReadonlyMap<string, unknown>;
  readonly redact?: (text: string) => Promise<string>;
}

/** One worker's hold on one step: the context that the step sees, and the fence around its writes. */
export class Attempt {
  readonly epoch: number;
  readonly startedAt = Date.now();
  readonly #surroundings: Surroundings;
  readonly #abort = new AbortController();
  #state: RunState;
  #yielding = false;

  constructor(surroundings: Surroundings, claimed: RunState) {
    this.#surroundings = surroundings;
    this.#state = claimed;
    this.epoch = claimed.visit.holder?.epoch ?? 0;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  abort(): void {
    this.#abort.abort();
  }

  /** Aborts after the step's next record, which wastes nothing. */
  yieldSoon(): void {
    this.#yielding = true;
  }

  /** Hears of a pause, cancellation or takeover that came while the step was writing nothing. */
  async lookForNews(): Promise<void> {
    const { visit, paused, seq } = await this.#surroundings.runs.load(this.#state.id);
    if (seq >= this.epoch && (visit.holder?.epoch !== this.epoch || paused?.atOnce)) this.abort();
  }

  /** A Redis that refuses writes, as when its disk is full, is waited out like one that is down. */
  async write(decide: Decision): Promise<RunState> {
    const update = () => this.#surroundings.runs.update(this.#state.id, fenced(this.epoch, decide));
    const { state } = await update().catch((error: unknown) => {
      if (!isRefusedWrite(error)) throw error;
      const shouldRetry = (failure: { error: Error }) => isRefusedWrite(failure.error);
      return pRetry(update, {
        retries: Infinity,
        minTimeout: 100,
        maxTimeout: 2000,
        unref: true,
        shouldRetry,
      });
    });
    if (state.seq > this.#state.seq) this.#state = state;
    return state;
  }

  context(): StepContext {
    const { runs, catalogue, cooldowns, services } = this.#surroundings;
    const state = () => this.#state;
    const writeOrYield = async (decide: Decision) => {
      const factCount = state().visit.facts.length;
      const after = await this.write(decide);
      if ((after.paused || this.#yielding) && after.visit.facts.length > factCount) this.abort();
      return after;
    };
    const abort = this.#abort;
    const { id, workflow, visit } = state();
    return {
      ...viewOf(state()),
      latest: (type) => latestIn(state(), type),
      workflow,
      step: visit.step,
      visitId: visit.id,
      // Made on first use: most quick steps never ask, and a signal is dear next to them.
      get signal() {
        return abort.signal;
      },
      get facts() {
        return state().visit.facts;
      },
      async record(...facts) {
        await writeOrYield(() => factChanges(facts));
      },
      recorded: <Data>(type: FactType<Data>) =>
        state()
          .visit.facts.filter((fact): fact is Fact<Data> => isFact(fact, type))
          .map((fact) => fact.data),
      budget: budgetOf(runs, id, writeOrYield),
      children: childrenOf(runs, catalogue, { state, write: (decide) => this.write(decide) }),
      cooldowns,
      use<Value>({ serviceName }: Service<Value>) {
        if (!services.has(serviceName)) throw new SetupError(`This worker has no "${serviceName}".`);
        return services.get(serviceName) as Value;
      },
    };
  }
}

function isRefusedWrite(error: unknown): boolean {
  return error instanceof ReplyError && /\b(OOM|MISCONF|READONLY|LOADING|BUSY)\b/.test(String(error));
}
