import type { Reason } from "../core/results.ts";
import type { RunState } from "../core/state.ts";
import { isBatch } from "../steps/batch/input.ts";
import type { Rehearsal } from "../steps/rehearse.ts";

/** Why a pilot whose tasks have all passed is still not ready to merge, and so counts as blocked. */
export function rehearsalFault({ input, ending, outputs }: RunState): Reason | undefined {
  if (!isBatch(input) || ending?.status !== "passed") return undefined;
  if ((outputs.rehearse as Rehearsal | null)?.green !== false) return undefined;
  const message =
    "Every task has passed, but their branches are not green together. " +
    "Merge them one at a time, and `greenbranch rebase` each before you do.";
  return { code: "rehearsal", message };
}
