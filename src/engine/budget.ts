import type { Budget, Grant } from "../core/context.ts";
import { type Decision, factChanges } from "../core/decide/decision.ts";
import { changeOwnAccount, copyAccount, offer, Outbid, withinCap } from "../core/decide/spending.ts";
import type { RunState } from "../core/state.ts";
import { cappedAncestors } from "./relay.ts";
import type { Runs } from "./runs.ts";

/** Holds go into the run's own journal first and then into each capped one above it; each append checks its cap. */
export function budgetOf(runs: Runs, runId: string, write: (decide: Decision) => Promise<RunState>): Budget {
  const grantOf = (usd: number, above: RunState[]): Grant => ({
    kind: "granted",
    usd,
    async settle(costUsd, ...facts) {
      const swap = changeOwnAccount({ spentUsd: costUsd, heldUsd: -usd });
      const state = await write((run, now) => [...factChanges(facts), ...swap(run, now)]);
      for (const { id } of above) await runs.update(id, copyAccount(state));
    },
  });

  return {
    async reserve(range) {
      for (;;) {
        const run = await runs.load(runId);
        const above = await cappedAncestors(runs, run);
        const usd = offer([run, ...above], range);
        if (typeof usd !== "number") return usd;

        const grant = grantOf(usd, above);
        let held: RunState | undefined;
        try {
          held = await write(withinCap(changeOwnAccount({ spentUsd: 0, heldUsd: usd })));
          for (const { id } of above) await runs.update(id, withinCap(copyAccount(held)));
          return grant;
        } catch (error) {
          if (!(error instanceof Outbid)) throw error;
          if (held) await grant.settle(0);
        }
      }
    },
  };
}
