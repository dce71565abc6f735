import { shortHash } from "../core/hash.ts";
import { steady } from "./sameness.ts";
import type { GateResult, Verdict } from "./verdict.ts";

/** How far a commit got. */
export interface Score {
  /** Higher when the first failure comes later. */
  readonly stage: number;
  readonly problems: number;
  readonly coverage: number;
}

/** The checks that come before the project's gates and end a verdict early. */
const EARLY_STAGES = new Map([
  ["imports", -2],
  ["install", -1],
]);

export function scoreOf({ gates, findings, coverage }: Verdict): Score {
  const failed = gates.filter((gate) => !gate.passed);
  const [first] = failed;
  // A coverage failure comes after the last gate, and passing it is one stage more.
  const stage = first ? (EARLY_STAGES.get(first.name) ?? gates.indexOf(first)) : gates.length + 1;
  return {
    stage,
    problems: failed.reduce((total, gate) => total + problemCount(gate), findings.length),
    coverage: coverage?.changedLines ?? 0,
  };
}

/** A later gate failing, else fewer problems, else higher coverage. One order, so that going round in circles never counts. */
export function improvesOn(score: Score, best: Score | null | undefined): boolean {
  if (!best) return true;
  return (score.stage - best.stage || best.problems - score.problems || score.coverage - best.coverage) > 0;
}

/** Equal for two verdicts when the same failure survived a repair. */
export function fingerprintOf({ gates, findings, coverage }: Verdict): string {
  const failures = gates
    .filter((gate) => !gate.passed)
    .map((gate) => [gate.name, gate.omitted, failureOf(gate)]);
  const shortfall = coverage && coverage.changedLines < coverage.min ? coverage.changedLines : null;
  return shortHash([failures, findings.map(({ id }) => id).sort(), shortfall]);
}

function problemCount({ diagnostics, omitted = 0 }: GateResult): number {
  return Math.max(1, diagnostics.length + omitted);
}

function failureOf({ diagnostics, outputTail = "" }: GateResult): string[] {
  if (diagnostics.length > 0)
    return diagnostics.map(({ file, code, message }) => `${file} ${code} ${steady(message)}`).sort();
  // The start of a tail moves with the length of every duration in it.
  return outputTail.split("\n").slice(-20).map(steady).sort();
}
