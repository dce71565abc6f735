import type { RunView, StepContext } from "../core/context.ts";
import { block, fail, type Halt } from "../core/results.ts";
import { type Step, step } from "../core/step.ts";
import { describeVerdict } from "../gates/report.ts";
import type { Verdict } from "../gates/verdict.ts";
import type { Workspace } from "../workspace/types.ts";
import type { Assignment } from "./assignment.ts";
import { measureBase, objectionTo } from "./baseline.ts";
import { hasChange } from "./edits.ts";
import { FindingsApproved, Fixed, Judged, Provisioned } from "./facts.ts";
import { commitWork, headOf, obtainHead } from "./head.ts";
import { workspaceOf } from "./host.ts";
import { judgement } from "./judgement.ts";

export type GateOutcome = "passed" | "trivial" | "tactical" | "strategic";

export interface GateOptions<Needs, Outcome extends string> {
  /** Relabels a failure, whose class is given, or halts the run. A pass is always `passed`. */
  readonly failure?: (
    failed: Exclude<GateOutcome, "passed">,
    run: RunView<Assignment, Needs>,
  ) => Outcome | Halt;
}

type Context = StepContext<Assignment>;

/**
 * Judges the head by the project's own gates and records the verdict as `Judged`.
 * It halts the run on an empty change, on a fault of the machine, and on a weakening that came back.
 */
export function gate<Needs = unknown, const Outcome extends string = GateOutcome>(
  options?: GateOptions<Needs, Outcome>,
): Step<Assignment, Needs, NoInfer<Outcome> | "passed", { commit: string }>;
export function gate({ failure }: GateOptions<unknown, string> = {}): Step<Assignment> {
  return step({
    kind: "gate",
    queue: "gate",
    async run(context: Context) {
      const workspace = await workspaceOf(context);
      await obtainHead(context, workspace);
      if (!(await hasChange(context, workspace))) {
        return fail("no-change", "The executor finished without changing any file.");
      }
      const verdict = verdictInHand(context) ?? (await judgeHead(context, workspace));
      if ("kind" in verdict) return verdict;

      const judged = judgement(context, headOf(context), verdict);
      await context.record(Judged(judged));
      if (verdict.class === "environment") return block("environment", describeVerdict(verdict));
      const outcome =
        verdict.class === null ? "passed" : (failure?.(verdict.class, context) ?? verdict.class);
      if (typeof outcome !== "string") return outcome;
      return objection(context, judged) ?? { outcome, output: { commit: judged.commit } };
    },
  });
}

/** The verdict of an attempt that died after recording it, or one that a fixer did nothing about. */
function verdictInHand(context: Context): Verdict | undefined {
  const last = context.latest(Judged);
  if (last?.commit !== headOf(context).commit || last.retries !== context.retries) return undefined;
  const fixed = context.latest(Fixed);
  const leftAlone = fixed?.iteration === headOf(context).iteration && !fixed.changed;
  return leftAlone || context.recorded(Judged).length > 0 ? last.verdict : undefined;
}

async function judgeHead(context: Context, workspace: Workspace): Promise<Verdict | Halt> {
  const [{ judge }, { neverSettles }] = await Promise.all([
    import("../gates/judge.ts"),
    import("../gates/rewrite.ts"),
  ]);
  const baseline = await measureBase(context, workspace);
  const objected = objectionTo(baseline, context.input);
  if (objected) return objected;

  const judgeAt = (commit: string) =>
    judge({
      workspace,
      settings: context.input.settings,
      baseline,
      commit,
      signal: context.signal,
      allowedPackages: context.latest(Provisioned)?.packages,
      acceptedFindings: context.latest(FindingsApproved)?.ids,
    });
  const { commit } = headOf(context);
  const verdict = await judgeAt(commit);
  if (verdict.rewrittenTree === undefined) return verdict;

  // A rewrite goes on the branch only if the gates then leave it alone, as a formatter does and a log does not.
  const work = { tree: verdict.rewrittenTree, message: "style: keep what the gates rewrote" };
  const again = await judgeAt(
    await workspace.repository.commit({ ...work, parents: [commit], at: Date.now() }),
  );
  if (again.rewrittenPaths === undefined) {
    await commitWork(context, workspace, work);
    return (await hasChange(context, workspace))
      ? again
      : fail("no-change", "The gates undid all that the executor changed.");
  }
  const restless = again.rewrittenPaths.filter((path) => baseline.rewrittenPaths?.includes(path));
  return restless.length === 0 ? verdict : block("environment", neverSettles(restless));
}

function objection(
  context: Context,
  { verdict, commit, iteration, findingsSince }: Judged,
): Halt | undefined {
  // What a person committed is not for the executor to undo.
  const byHand = headOf(context).byHand === commit;
  if (verdict.findings.some(({ id }) => byHand || (findingsSince[id] ?? iteration) < iteration)) {
    return block("gate-weakened", describeVerdict(verdict));
  }
  return undefined;
}
