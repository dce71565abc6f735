import { addAccounts, headroom, ownAccount, totalOf } from "../accounts.ts";
import type { Reservation } from "../context.ts";
import type { Account } from "../events.ts";
import type { RunState } from "../state.ts";
import type { Decision } from "./decision.ts";

/** Another run took the headroom between the offer and the hold. */
export class Outbid extends Error {
  override name = "Outbid";
}

/** The most that a run can hold under every cap of `line`: itself first, then the runs above it. */
export function offer(
  [run, ...above]: readonly [RunState, ...RunState[]],
  range: { minUsd: number; maxUsd: number },
): number | Exclude<Reservation, { kind: "granted" }> {
  let usd = range.maxUsd;
  for (const state of [run, ...above.filter(isBinding)]) {
    const total = totalOf(state, { runId: run.id, account: ownAccount(run) });
    if (state.maxCostUsd !== undefined && headroom(state, { ...total, heldUsd: 0 }) < range.minUsd) {
      return { kind: "exhausted", runId: state.id, limitUsd: state.maxCostUsd, spentUsd: total.spentUsd };
    }
    usd = Math.min(usd, headroom(state, total));
  }
  return usd < range.minUsd ? { kind: "busy" } : usd;
}

/** A run that has ended no longer binds those below it: one that goes on then does so on a person's word. */
function isBinding(state: RunState): boolean {
  return state.ending === undefined;
}

export function changeOwnAccount(delta: Account): Decision {
  return (state) => [
    {
      type: "budget.changed",
      runId: state.id,
      version: state.seq + 1,
      ...addAccounts(ownAccount(state), delta),
    },
  ];
}

/** Copies the account of `below` into a journal above it. */
export function copyAccount(below: RunState): Decision {
  return (state) => {
    const account = below.accounts.get(below.id);
    if (!account || account.version <= (state.accounts.get(below.id)?.version ?? 0)) return [];
    return [{ type: "budget.changed", runId: below.id, ...account }];
  };
}

/** Refuses a change that would take the run past its cap. */
export function withinCap(decide: Decision): Decision {
  return (state, now) => {
    const changes = decide(state, now);
    for (const change of changes) {
      if (change.type !== "budget.changed" || !isBinding(state)) continue;
      if (headroom(state, totalOf(state, { runId: change.runId, account: change })) < 0) throw new Outbid();
    }
    return changes;
  };
}
