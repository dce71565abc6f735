import type { RunView, StepContext } from "../core/context.ts";
import { step } from "../core/step.ts";
import type { GateResult } from "../gates/verdict.ts";
import type { Workspace } from "../workspace/types.ts";
import type { Prerequisite } from "./assignment.ts";
import { measureBase, type OnBase } from "./baseline.ts";
import { workspaceOf } from "./host.ts";
import { mergeIn } from "./starting-point.ts";

export interface Rehearsal {
  /** The branches that merge cleanly, in this order. */
  readonly mergeOrder: readonly string[];
  /** Those that do not, and were left out. */
  readonly conflicts: readonly { taskId: string; branch: string; files: readonly string[] }[];
  /** The base with every branch of `mergeOrder` merged in. No branch points to it. */
  readonly commit: string;
  readonly gates: readonly GateResult[];
  /** No branch conflicts, and the gates pass on them all together. */
  readonly green: boolean;
}

/** Merges green work in a scratch checkout and runs the gates on the whole. With no work, the output is null. */
export function rehearse<Needs>(workOf: (run: RunView<OnBase, Needs>) => readonly Prerequisite[]) {
  return step({
    kind: "rehearsal",
    queue: "gate",
    async run(context: StepContext<OnBase, Needs>) {
      const work = workOf(context);
      return { outcome: "ok", output: work.length > 0 ? await rehearsalOf(context, work) : null };
    },
  });
}

async function rehearsalOf(context: StepContext<OnBase>, work: readonly Prerequisite[]): Promise<Rehearsal> {
  const [{ judge }, workspace] = await Promise.all([import("../gates/judge.ts"), workspaceOf(context)]);
  const { settings, base } = context.input;
  const merged = await mergeAll(workspace, base.commit, work);
  const { commit, conflicts } = merged;
  await workspace.keep(context.runId, commit);
  const baseline = await measureBase(context, workspace);
  // Findings are left aside: each branch has answered for its own, or had them approved.
  const { gates } = await judge({ workspace, settings, baseline, commit, signal: context.signal });
  return { ...merged, gates, green: conflicts.length === 0 && gates.every(({ passed }) => passed) };
}

async function mergeAll(workspace: Workspace, base: string, all: readonly Prerequisite[]) {
  const mergeOrder: string[] = [];
  const conflicts: Rehearsal["conflicts"][number][] = [];
  let commit = base;
  await workspace.obtain(base);
  for (const work of all) {
    await workspace.obtain(work.commit);
    const merged = await mergeIn(workspace.repository, commit, work);
    if (typeof merged === "string") {
      commit = merged;
      mergeOrder.push(work.branch);
    } else {
      conflicts.push({ taskId: work.taskId, branch: work.branch, files: merged.conflicts });
    }
  }
  return { mergeOrder, conflicts, commit };
}
