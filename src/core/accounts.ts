import type { Account } from "./events.ts";
import type { RunState } from "./state.ts";

export function ownAccount(state: RunState): Account {
  const { spentUsd = 0, heldUsd = 0 } = state.accounts.get(state.id) ?? {};
  return { spentUsd, heldUsd };
}

/** The sum over a run and those below it, optionally with fresher figures for one of them. */
export function totalOf(state: RunState, fresher?: { runId: string; account: Account }): Account {
  const accounts = new Map<string, Account>(state.accounts);
  if (fresher) accounts.set(fresher.runId, fresher.account);
  return [...accounts.values()].reduce(addAccounts, { spentUsd: 0, heldUsd: 0 });
}

export function addAccounts(a: Account, b: Account): Account {
  return { spentUsd: roundUsd(a.spentUsd + b.spentUsd), heldUsd: roundUsd(a.heldUsd + b.heldUsd) };
}

/** What is neither spent nor held under the run's cap. */
export function headroom(state: RunState, { spentUsd, heldUsd }: Account): number {
  return state.maxCostUsd === undefined ? Infinity : roundUsd(state.maxCostUsd - spentUsd - heldUsd);
}

/** Rounds away the drift of binary fractions, so that a settled hold is exactly zero. */
function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}
