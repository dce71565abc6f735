import { runOnBase, type BaseRequest } from "./base-run.ts";
import { baselineOf } from "./baseline.ts";
import { judge, type JudgeRequest } from "./judge.ts";
import { verdictOf } from "./results.ts";
import { requireTests } from "./test-count.ts";
import type { Baseline, GateResult, Verdict } from "./verdict.ts";

export type CheckRequest = BaseRequest & Pick<JudgeRequest, "commit" | "onGate">;

/** Judges a commit as a run would. A red base does not stop it, since the commit may be what mends the base. */
export async function checkCommit(request: CheckRequest): Promise<{ verdict: Verdict; baseline: Baseline }> {
  if (request.commit === request.base) return checkBase(request);
  const baseline = await baselineOf(request);
  return { verdict: await judge({ ...request, baseline }), baseline };
}

/** With no change, one fresh run of the gates is both the baseline and the verdict. */
async function checkBase(request: CheckRequest): Promise<{ verdict: Verdict; baseline: Baseline }> {
  const baseline = await runOnBase(request);
  const { rewrittenTree, rewrittenPaths } = baseline;
  const gates = baseline.gates.map((gate) =>
    baseline.tolerable?.some((entry) => entry.gate === gate.name)
      ? tolerated(gate)
      : requireTests(gate, undefined),
  );
  for (const gate of gates) request.onGate?.(gate);

  const min = request.settings.coverage?.min;
  const measured = min !== undefined && baseline.coverage !== "none" && gates.every((gate) => gate.passed);
  const coverage = measured ? { changedLines: 100, min, uncovered: [] } : null;
  return { verdict: verdictOf({ gates, coverage, findings: [], rewrittenTree, rewrittenPaths }), baseline };
}

function tolerated({ name, exitCode, durationMs, testCount, diagnostics }: GateResult): GateResult {
  return { name, passed: true, exitCode, durationMs, testCount, diagnostics: [], tolerated: diagnostics };
}
