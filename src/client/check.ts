import { SetupError } from "../core/errors.ts";
import { checkCommit } from "../gates/check.ts";
import type { Baseline, GateResult, Verdict } from "../gates/verdict.ts";
import { openWorkspace } from "../workspace/workspace.ts";
import type { Place } from "./place.ts";
import { checkGateTools } from "./readiness.ts";
import { keyVariablesOf } from "./secrets.ts";
import { baseOf, gateSettingsAt } from "./settings.ts";

export interface CheckOptions {
  /** Default: the config's base. The change is measured from where the current commit left it. */
  readonly base?: string;
  readonly signal?: AbortSignal;
  readonly onNote?: (note: string) => void;
  readonly onGate?: (gate: GateResult) => void;
}

export interface CheckResult extends Verdict {
  readonly commit: string;
  readonly baseCommit: string;
  readonly baseline: Pick<Baseline, "status" | "gates">;
}

/** A run's gate, on the current commit. It needs no model and no Redis. */
export async function checkHead(place: Place, options: CheckOptions = {}): Promise<CheckResult> {
  const { repository } = place;
  const { signal = new AbortController().signal, onNote, onGate } = options;
  const [tip, { commit }] = await Promise.all([baseOf(place, options.base), baseOf(place, "HEAD")]);
  const base = await repository.mergeBase(tip.commit, commit);
  if (!base) {
    throw new SetupError(
      `The current commit has no history in common with ${tip.name}. In a shallow clone, fetch more of it; otherwise name another --base.`,
    );
  }

  // The base says what the gates are, so that a change cannot choose its own.
  const { settings, notes } = await gateSettingsAt(place, base);
  await checkGateTools(place, settings);
  if ((await repository.uncommittedPaths()).length > 0)
    notes.push("Uncommitted changes are left out: the last commit is checked.");
  for (const note of notes) onNote?.(note);

  const workspace = await openWorkspace({ ...place, settings, secretEnv: keyVariablesOf(place) });
  const { verdict, baseline } = await checkCommit({ workspace, settings, base, commit, signal, onGate });
  for (const note of baseline.notes) onNote?.(note);
  return {
    ...verdict,
    commit,
    baseCommit: base,
    baseline: { status: baseline.status, gates: baseline.gates },
  };
}
