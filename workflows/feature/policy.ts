import {
  type Approval,
  type Assignment,
  type Baseline,
  block,
  canFix,
  describeVerdict,
  Designed,
  fail,
  type Halt,
  headOf,
  Judged,
  lastProgress,
  Rejected,
  type RunView,
  summarizeVerdict,
} from "../../src/index.ts";
import { adrPath, decisionFacts, renderAdr } from "./adr.ts";
import type { Adr, Review, Summary, Triage } from "./answers.ts";

/** The outputs that the steps after `prepare` read. */
export interface Outputs {
  readonly prepare: { readonly design: Adr; readonly baseline: Baseline };
  readonly implement?: Summary;
  readonly triage?: Triage;
  readonly redesign?: Adr;
  readonly approveDesign?: Approval;
}

export type Run = RunView<Assignment, Outputs>;

const MIN_CONFIDENCE = 0.3;
const iterationsByComplexity = { low: 3, medium: 5, high: 7 };
const MAX_ITERATIONS_WITHOUT_PROGRESS = 5;

export function currentAdr({ outputs }: Run): Adr {
  return outputs.redesign ?? outputs.prepare.design;
}

export function designFacts(adr: Adr, { input }: RunView<Assignment>) {
  const maxIterations = iterationsByComplexity[adr.complexity];
  return [
    Designed({ markdown: renderAdr(input.task, adr), confidence: adr.confidence, maxIterations }),
    ...decisionFacts(input.task, adr),
  ];
}

export function sureEnough({ confidence, problem }: Adr): "ok" | Halt {
  if (confidence >= MIN_CONFIDENCE) return "ok";
  const percent = Math.floor(confidence * 100);
  return block(
    "low-confidence",
    `The architect is only ${percent}% confident. Make the task clearer.\n\n${problem}`,
  );
}

export function maxIterations(run: Run): number {
  const usual = run.input.settings.limits.maxIterations ?? iterationsByComplexity[currentAdr(run).complexity];
  return Math.max(usual, grantedIterations(run));
}

/** A person's notes are always acted on, whatever has been used. */
function grantedIterations(run: Run): number {
  const rejected = run.latest(Rejected);
  return rejected?.byPerson ? rejected.iteration + 1 : 0;
}

export function iterationLimit(run: Run): number {
  const whileProgressing = lastProgress(run) + MAX_ITERATIONS_WITHOUT_PROGRESS;
  return Math.min(maxIterations(run), Math.max(whileProgressing, grantedIterations(run)));
}

export function outOfIterations(run: Run): Halt {
  const { iteration } = headOf(run);
  const [verdict, rejected] = [run.latest(Judged)?.verdict, run.latest(Rejected)];
  const last =
    rejected?.iteration === iteration
      ? `The last was rejected by ${rejected.by}: ${rejected.notes}`
      : `The last: ${verdict ? summarizeVerdict(verdict) : "was not judged."}`;
  return iteration >= maxIterations(run)
    ? fail("max-iterations", `None of ${iteration} iterations passed. ${last}`)
    : fail("no-progress", `${MAX_ITERATIONS_WITHOUT_PROGRESS} iterations in a row made no progress. ${last}`);
}

/** The cheapest remedy that may work: the fixer, then the executor, then the architect. */
export function remedyFor(failed: "trivial" | "tactical" | "strategic", run: Run) {
  const judged = run.latest(Judged);
  const diagnostics = judged?.verdict.gates.flatMap((gate) => gate.diagnostics) ?? [];
  const adrIsFaulted = diagnostics.some(({ file }) => file === adrPath(run.input));
  if ((failed === "trivial" || adrIsFaulted || judged?.verdict.unclear) && canFix(run)) return "fixable";
  if (headOf(run).iteration >= iterationLimit(run)) {
    // With no iteration left, the architect's advice would be money wasted, and a finding can only be approved.
    const onlyFindings =
      judged?.verdict.findings.length && judged.verdict.gates.every(({ passed }) => passed);
    return onlyFindings ? block("gate-weakened", describeVerdict(judged.verdict)) : "tactical";
  }
  if (judged?.verdict.unclear || judged?.repeated) return "unclear";
  return failed;
}

export function afterTriage({ class: failed, advice }: Triage): "repair" | "redesign" | Halt {
  if (failed === "environment") return block("environment", advice);
  return failed === "strategic" ? "redesign" : "repair";
}

export function reviewFacts({ approval, feedback, suggestions }: Review, run: RunView<Assignment>) {
  const notes = [feedback, ...suggestions.map((suggestion) => `- ${suggestion}`)].join("\n");
  return approval ? [] : [Rejected({ by: "the architect", notes, iteration: headOf(run).iteration })];
}
