import type { Problem } from "./diagnostics/read.ts";
import type { GateRun } from "./run.ts";
import type { FailureClass } from "./verdict.ts";

export interface Classification {
  readonly class: FailureClass;
  readonly unclear?: boolean;
  readonly note?: string;
}

const BY_SEVERITY: readonly FailureClass[] = ["environment", "strategic", "tactical", "trivial"];

/** Rules about how modules may depend on each other. Breaking one calls for another design. */
const STRUCTURE_RULE =
  /no-?(?:import-?)?cycle|no-?circular|no-?restricted-?(?:imports|paths|modules)|no-?private-?imports|boundaries|^(?:TID251|TS6202|E0391)$/i;
const IMPORT_CYCLE =
  /Class extends value undefined|Super expression must either be null|circular import|import cycle not allowed|ERR_REQUIRE_CYCLE_MODULE|cyclic package dependency|Found \d+ circular dependenc|error no-circular:/;
/** An import cycle says this, and so does a plain slip. */
const PERHAPS_A_CYCLE = /Cannot access '[^']{1,200}' before initialization/;

const TRIVIAL_RULES = [
  // Something unused.
  /no-?unused-?(?:vars|variables|imports|function-?parameters)|^unused_\w+$|^(?:TS613[38]|TS619[268]|F401|F841)$/i,
  // A name that was not imported.
  /no-undef\b|noUndeclaredVariables|^(?:TS2304|TS2552|F821|name-defined|E0425)$/,
  // The order and form of imports.
  /sort-imports|import-sort|organizeImports|^import(?:-x)?[/(](?:order|first|newline-after|no-duplicates)|no-duplicate-imports|type-imports|^(?:I00\d|TS1484)$/,
  // Layout.
  /^(?:prettier\/|@stylistic\/|[EW][1235]\d\d$)|^(?:format|unformatted|semi|quotes|indent|comma-dangle|eol-last|max-len|no-trailing-spaces)$|prefer-const|^clippy::(?:needless|redundant)_/,
];
const UNUSED = /^unused (?:import|variable)|imported and not used$|^declared and not used/;

const NO_TESTS = /^(?:Error: )?No tests? (?:files )?found|^=* ?no tests ran/;
const BELOW_THRESHOLD = /coverage.{0,80}(?:does not meet|not met|not reached|is less than)/i;

/** The class of a failure that is the code's, not the machine's. The worst problem decides. */
export function classify(run: GateRun): Classification {
  if (run.timedOut)
    return { class: "tactical", note: "It did not finish in time. Look for a hang or an endless loop." };
  if (run.problems.length > 0) {
    const unclear = run.problems.some((problem) => PERHAPS_A_CYCLE.test(thrownText(problem)));
    const worst = worstOf(run.problems.map(classOf)) ?? "tactical";
    return { class: worst, ...(unclear && worst === "tactical" && { unclear }) };
  }
  if (run.lines.some((line) => IMPORT_CYCLE.test(line))) return { class: "strategic" };
  const note = statedCause(run);
  return note === undefined ? { class: "tactical", unclear: true } : { class: "tactical", note };
}

export function worstOf(classes: readonly (FailureClass | undefined)[]): FailureClass | undefined {
  return BY_SEVERITY.find((candidate) => classes.includes(candidate));
}

/** The line in which a test runner says why it failed although no test did. */
export function statedCause(run: GateRun): string | undefined {
  return run.lines.find(statesCause)?.trim();
}

export function statesCause(line: string): boolean {
  return NO_TESTS.test(line) || BELOW_THRESHOLD.test(line);
}

/** A problem's own words. An assertion only quotes the values that it compared, which prove nothing. */
export function thrownText({ test, code, message }: Problem): string {
  const isAssertion = /assert/i.test(code ?? "") || /^(?:Error: )?(?:expect\b|assert)/i.test(message);
  return test !== undefined && isAssertion ? "" : message;
}

function classOf(problem: Problem): FailureClass {
  const code = problem.code ?? "";
  if (problem.test !== undefined) return IMPORT_CYCLE.test(thrownText(problem)) ? "strategic" : "tactical";
  if (STRUCTURE_RULE.test(code) || IMPORT_CYCLE.test(problem.message)) return "strategic";
  const trivial =
    problem.fixable || TRIVIAL_RULES.some((rule) => rule.test(code)) || UNUSED.test(problem.message);
  return trivial ? "trivial" : "tactical";
}
