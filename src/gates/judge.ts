import type { Gate } from "../config/settings.ts";
import { blame, blameInstall, changeExplains, type Trial } from "./blame.ts";
import { Change, changesBetween } from "./change.ts";
import { judgeCoverage } from "./line-coverage/judge.ts";
import { clearReport } from "./line-coverage/report-file.ts";
import { findInventedImports } from "./imports/invented.ts";
import { diagnosticsOf, failedCheck, failedResult, flakyResult, passedResult, verdictOf } from "./results.ts";
import { rewriteOf } from "./rewrite.ts";
import { failedInstall, gatesFor, runGate, withSite, type GateContext, type GateRun } from "./run.ts";
import { fewerTests, requireTests } from "./test-count.ts";
import { compare } from "./tolerance.ts";
import type { Baseline, Finding, GateResult, Verdict } from "./verdict.ts";
import { findWeakening } from "./weakening/findings.ts";

export interface JudgeRequest extends GateContext {
  readonly baseline: Baseline;
  readonly commit: string;
  /** Packages that the change may add to the manifest without a finding. */
  readonly allowedPackages?: readonly string[];
  /** Ids of the findings that a person has approved. */
  readonly acceptedFindings?: readonly string[];
  /** Called with each gate's result as soon as it is known. */
  readonly onGate?: (result: GateResult) => void;
}

type Outcome = Omit<Verdict, "passed" | "class" | "unclear" | "gates">;

/** Judges a commit against its base, from the commit's own files alone. */
export async function judge(request: JudgeRequest): Promise<Verdict> {
  const { workspace, settings, baseline, commit, allowedPackages = [], acceptedFindings = [] } = request;
  const { repository } = workspace;
  const base = baseline.commit;
  const changes = await changesBetween(repository, base, commit);
  const [invented, weakening] = await Promise.all([
    findInventedImports({ repository, base, commit, changes, directory: settings.directory }),
    findWeakening({ repository, base, commit, changes, settings, allowedPackages }),
  ]);

  const gates: GateResult[] = [];
  const record = (result: GateResult) => {
    gates.push(result);
    request.onGate?.(result);
  };
  let outcome: Outcome = { coverage: null, findings: [] };
  if (invented.length > 0) {
    record(failedCheck("imports", { class: "tactical" }, invented));
  } else {
    // What the gates rewrite on the base too, such as old formatting, is not the change's to cover with tests.
    const { rewrittenTree } = baseline;
    const change = new Change(
      rewrittenTree ? await changesBetween(repository, rewrittenTree, commit) : changes,
    );
    outcome = await withSite(request, { commit, base }, (site) =>
      runAll({ ...site, baseline, change }, record),
    );
  }
  const findings = unaccepted([...weakening, ...outcome.findings], acceptedFindings);
  return verdictOf({ ...outcome, gates, findings });
}

/** To approve the loss of a test is to approve the lower count, which shows only once the gate passes. */
function unaccepted(findings: readonly Finding[], accepted: readonly string[]): Finding[] {
  const mayRunFewer = findings.some(
    ({ id, kind }) => accepted.includes(id) && (kind === "test-deleted" || kind === "test-skipped"),
  );
  return findings.filter(
    ({ id, kind }) => !accepted.includes(id) && !(mayRunFewer && kind === "fewer-tests"),
  );
}

/** Goes on after a failure, so that one repair sees everything that is wrong. */
async function runAll(trial: Trial, record: (result: GateResult) => void): Promise<Outcome> {
  const { settings, baseline, change } = trial;
  const install = await failedInstall(trial);
  if (install) {
    record(failedResult(install, blameInstall(change, install)));
    return { coverage: null, findings: [] };
  }
  await clearReport(trial);

  const findings = [];
  let allPassed = true;
  let testsFailed = false;
  for (const gate of gatesFor(settings, baseline)) {
    const onBase = baseline.gates.find(({ name }) => name === gate.name);
    const { run, result: own } = await judgeGate(trial, gate, allPassed);
    const result = requireTests(own, onBase, change);
    record(result);
    findings.push(...fewerTests(result, onBase));
    if (result.class === "environment") return { coverage: null, findings };
    allPassed &&= result.passed;
    testsFailed ||= !result.passed && (run.timedOut || hasFailedTest(run));
  }

  // Tests that stop halfway leave lines unrun that they do cover.
  const { coverage, failure } = testsFailed ? { coverage: null } : await judgeCoverage(trial, allPassed);
  if (failure) record(failure);
  return { coverage, findings, ...(await rewriteOf(trial)) };
}

async function judgeGate(
  trial: Trial,
  gate: Gate,
  firstFailure: boolean,
): Promise<{ run: GateRun; result: GateResult }> {
  const first = await runCounting(trial, gate);
  // An earlier failure may be why a gate cannot start, but a test that did run may be flaky all the same.
  const mayBeFlaky = first.failed && (firstFailure || hasFailedTest(first));
  const unexplained = mayBeFlaky && !(await changeExplains(trial, first));
  const last = unexplained ? await runCounting(trial, gate) : first;

  const tolerated = last.tolerated && { tolerated: diagnosticsOf(last.tolerated) };
  if (last.failed) {
    const classification = await blame(trial, gate, last, { firstFailure, unexplained });
    const note =
      classification.note ?? (tolerated && "It fails on the base too, but not in just the same way.");
    return { run: last, result: { ...failedResult(last, { ...classification, note }), ...tolerated } };
  }
  return {
    run: last,
    result: { ...(last === first ? passedResult(last) : flakyResult(first, last)), ...tolerated },
  };
}

function hasFailedTest({ problems }: GateRun): boolean {
  return problems.some(({ test }) => test !== undefined);
}

/** Runs a gate, and counts only the failures that are not tolerated. */
async function runCounting(trial: Trial, gate: Gate): Promise<GateRun & { tolerated?: GateRun["problems"] }> {
  const run = await runGate(trial, gate);
  const keys = trial.baseline.tolerable?.find((entry) => entry.gate === gate.name)?.keys;
  if (!run.failed || !keys || trial.settings.redBase !== "tolerate") return run;
  const { old, fresh, tolerated } = compare(run, keys, trial.change);
  return { ...run, failed: !tolerated, problems: fresh, tolerated: old };
}
