import type { ExternalAgent } from "../../config/settings.ts";
import type { Grant, StepContext } from "../../core/context.ts";
import type { Fact } from "../../core/facts.ts";
import type { Halt, Wait } from "../../core/results.ts";
import { withoutMoney } from "../allowance.ts";

/** With less than this left, an agent is not started. */
const LEAST_USD = 0.01;
/** Stands for the headroom of a run that has no cap. */
const MOST_USD = 1000;

/**
 * Charges what a program says that it has spent. Nothing can be held beforehand, since its calls are its own,
 * so it is stopped at the first report that passes a cap.
 */
export class Meter {
  /** What is left under the caps, for a program that can keep to it by itself. */
  readonly capUsd: number | undefined;
  /** Undefined until the program has reported a cost. */
  spentUsd: number | undefined;
  /** Set once the program must stop. */
  halt: Halt | undefined;
  readonly #context: StepContext;
  /** A reservation of $0, which is settled again for each report. */
  readonly #tab: Grant;

  private constructor(context: StepContext, tab: Grant, capUsd: number | undefined) {
    this.#context = context;
    this.#tab = tab;
    this.capUsd = capUsd;
  }

  static async open(context: StepContext, { preset }: ExternalAgent): Promise<Meter | Wait | Halt> {
    // Claude Code reports its cost only when it has finished, but it takes a cap.
    const takesCap = preset === "claude";
    const left = await context.budget.reserve({ minUsd: LEAST_USD, maxUsd: takesCap ? MOST_USD : LEAST_USD });
    if (left.kind !== "granted") return withoutMoney(context, left);
    await left.settle(0);
    const tab = await context.budget.reserve({ minUsd: 0, maxUsd: 0 });
    return tab.kind === "granted"
      ? new Meter(context, tab, takesCap ? left.usd : undefined)
      : withoutMoney(context, tab);
  }

  async charge(usd: number, ...facts: Fact[]): Promise<void> {
    this.spentUsd = (this.spentUsd ?? 0) + usd;
    await this.#tab.settle(usd, ...facts);
    const more = await this.#context.budget.reserve({ minUsd: 0, maxUsd: 0 });
    const refusal = more.kind === "granted" ? undefined : withoutMoney(this.#context, more);
    if (refusal?.kind === "halt") this.halt = refusal;
  }
}
