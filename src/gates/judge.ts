import type { Gate } from "../config/settings.ts";
import { blame, blameInstall, changeExplains, type Trial } from "./blame.ts";
import { Change, changesBetween } from "./change.ts";
import { findInventedImports } from "./imports/invented.ts";
import { judgeCoverage } from "./line-coverage/judge.ts";
import { clearReports } from "./line-coverage/report-file.ts";
import { diagnosticsOf, failedCheck, failedResult, flakyResult, passedResult, verdictOf } from "./results.ts";
import { rewriteOf } from "./rewrite.ts";
import { failedInstall, gatesFor, runGate, withSite, type GateContext, type GateRun } from "./run.ts";
import { runSideBySide } from "./side-by-side.ts";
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

/** The first run of each gate that did not wait for its turn, by name. */
type EarlyRuns = ReadonlyMap<string, GateRun>;

type Counted = GateRun & { readonly tolerated?: GateRun["problems"] };

const UNMEASURED: Outcome = { coverage: null, findings: [] };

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
  let outcome = UNMEASURED;
  if (invented.length > 0) {
    record(failedCheck("imports", { class: "tactical" }, invented));
  } else {
    // What the gates rewrite on the base too, such as old formatting, is not the change's to cover with tests.
    const { rewrittenTree } = baseline;
    const change = new Change(
      rewrittenTree ? await changesBetween(repository, rewrittenTree, commit) : changes,
    );
    const withTrial = <T>(use: (trial: Trial) => Promise<T>) =>
      withSite(request, { commit, base }, async (site) => {
        const trial = { ...site, baseline, change };
        return (await prepare(trial, record)) ? use(trial) : UNMEASURED;
      });
    const quick = await withTrial(async (trial) => {
      const early = await runSideBySide(trial);
      return early && runAll(trial, early, record);
    });
    outcome = quick ?? (await withTrial((trial) => runAll(trial, new Map(), record)));
  }
  // A syntax error is the gates' to report. Syntax that only we cannot read could hide any weakening.
  const standing = weakening.filter(
    ({ kind }) => kind !== "test-unreadable" || gates.every(({ passed }) => passed),
  );
  const findings = unaccepted([...standing, ...outcome.findings], acceptedFindings);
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

/** False if the install fails. */
async function prepare(trial: Trial, record: (result: GateResult) => void): Promise<boolean> {
  const install = await failedInstall(trial);
  if (install) record(failedResult(install, blameInstall(trial.change, install)));
  else await clearReports(trial);
  return !install;
}

/** Goes on after a failure, so that one repair sees everything that is wrong. */
async function runAll(
  trial: Trial,
  early: EarlyRuns,
  record: (result: GateResult) => void,
): Promise<Outcome> {
  const { settings, baseline, change } = trial;
  const findings = [];
  let allPassed = true;
  let testsFailed = false;
  for (const gate of gatesFor(settings, baseline)) {
    const onBase = baseline.gates.find(({ name }) => name === gate.name);
    const first = early.get(gate.name) ?? (await runGate(trial, gate));
    const { run, result: own } = await judgeGate(trial, gate, counted(trial, first), allPassed);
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
  first: Counted,
  firstFailure: boolean,
): Promise<{ run: GateRun; result: GateResult }> {
  // An earlier failure may be why a gate cannot start, but a test that did run may be flaky all the same.
  const mayBeFlaky = first.failed && (firstFailure || hasFailedTest(first));
  const unexplained = mayBeFlaky && !(await changeExplains(trial, first));
  const last = unexplained ? counted(trial, await runGate(trial, gate)) : first;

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

/** Counts only the failures that are not tolerated. */
function counted(trial: Trial, run: GateRun): Counted {
  const keys = trial.baseline.tolerable?.find((entry) => entry.gate === run.name)?.keys;
  if (!run.failed || !keys || trial.settings.redBase !== "tolerate") return run;
  const { old, fresh, tolerated } = compare(run, keys, trial.change);
  return { ...run, failed: !tolerated, problems: fresh, tolerated: old };
}
