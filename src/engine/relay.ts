import type { Decision } from "../core/decide/decision.ts";
import { follow, markRelayed, report } from "../core/decide/family.ts";
import { copyAccount } from "../core/decide/spending.ts";
import type { RunState } from "../core/state.ts";
import { type Runs, UnknownRun } from "./runs.ts";

/** Changes a run, then tells its family. */
export async function updateAndRelay(runs: Runs, runId: string, decide: Decision): Promise<RunState> {
  const { state } = await runs.update(runId, decide);
  await relay(runs, state);
  return state;
}

/** Tells a run's parent and children what they have yet to hear. It stays owed until this completes. */
export async function relay(runs: Runs, state: RunState): Promise<void> {
  const { unrelayed, parent, children } = state;
  if (unrelayed === undefined) return;

  for (const capped of await cappedAncestors(runs, state)) await runs.update(capped.id, copyAccount(state));
  if (parent) await tell(runs, parent.runId, report(state, parent.name));
  for (const child of children.values()) {
    if (child.status === "running" || child.status === "blocked")
      await tell(runs, child.runId, follow(state));
  }
  await runs.update(state.id, markRelayed(unrelayed));
}

async function tell(runs: Runs, runId: string, decide: Decision): Promise<void> {
  try {
    const { state, changed } = await runs.update(runId, decide);
    if (changed) await relay(runs, state);
  } catch (error) {
    // A child may not have been created yet, and a relative may have been cleaned away.
    if (!(error instanceof UnknownRun)) throw error;
  }
}

export async function ancestors(runs: Runs, state: RunState): Promise<RunState[]> {
  const parent = state.parent && (await runs.find(state.parent.runId));
  return parent ? [parent, ...(await ancestors(runs, parent))] : [];
}

export async function cappedAncestors(runs: Runs, state: RunState): Promise<RunState[]> {
  return (await ancestors(runs, state)).filter(({ maxCostUsd }) => maxCostUsd !== undefined);
}
