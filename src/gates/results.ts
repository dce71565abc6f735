import { worstOf, type Classification } from "./classify.ts";
import type { Reported } from "./diagnostics/parser.ts";
import type { GateRun } from "./run.ts";
import type { Diagnostic, GateResult, Verdict } from "./verdict.ts";

/** A verdict is journalled and prompted, so all that it holds has a limit. */
export const LIMITS = {
  diagnostics: 50,
  message: 500,
  /** For an invented import, whose message lists the real dependencies. */
  listing: 2500,
  tail: 4000,
  findings: 200,
  files: 50,
  lines: 200,
} as const;

export function passedResult({ name, exitCode, durationMs, testCount }: GateRun): GateResult {
  return {
    name,
    passed: true,
    exitCode,
    durationMs,
    diagnostics: [],
    ...(testCount !== undefined && { testCount }),
  };
}

export function flakyResult(failed: GateRun, passed: GateRun): GateResult {
  const names = [...new Set(failed.problems.map(({ test, message }) => test ?? message))].join(", ");
  const note = clip(
    `It failed once, then passed on the same commit${names ? `: ${names}` : "."}`,
    LIMITS.message,
  );
  return { ...passedResult(passed), durationMs: failed.durationMs + passed.durationMs, flaky: true, note };
}

export function failedResult(run: GateRun, classification: Classification): GateResult {
  const outputTail = run.lines
    .join("\n")
    .trim()
    .slice(-LIMITS.tail)
    .replace(/^[\udc00-\udfff]/, "");
  return { ...passedResult(run), ...failure(classification, run.problems), outputTail };
}

/** A failure of one of greenbranch's own checks, which run no command. */
export function failedCheck(
  name: string,
  classification: Classification,
  found: readonly Reported[],
): GateResult {
  const diagnostics = diagnosticsOf(found, LIMITS.listing);
  return { name, exitCode: null, durationMs: 0, ...failure(classification, found), diagnostics };
}

function failure({ note, ...classification }: Classification, problems: readonly Reported[]) {
  const omitted = problems.length - LIMITS.diagnostics;
  return {
    passed: false,
    diagnostics: diagnosticsOf(problems),
    ...classification,
    ...(note !== undefined && { note: clip(note, 3 * LIMITS.message) }),
    ...(omitted > 0 && { omitted }),
  };
}

export function diagnosticsOf(problems: readonly Reported[], length: number = LIMITS.message): Diagnostic[] {
  return problems.slice(0, LIMITS.diagnostics).map(({ file, line, code, message, test }) => ({
    file: file && clip(file, LIMITS.message),
    line,
    code: code && clip(code, LIMITS.message / 5),
    message: clip(test === undefined ? message : `${clip(test, LIMITS.message / 2)}: ${message}`, length),
  }));
}

export function verdictOf(parts: Omit<Verdict, "passed" | "class" | "unclear">): Verdict {
  const failed = parts.gates.filter((gate) => !gate.passed);
  const worst = worstOf([
    ...failed.map((gate) => gate.class ?? "tactical"),
    parts.findings.length > 0 ? "tactical" : undefined,
    parts.rewrittenTree === undefined ? undefined : "trivial",
  ]);
  const deciding = failed.filter((gate) => gate.class === worst);
  return {
    passed: worst === undefined,
    class: worst ?? null,
    unclear: deciding.length > 0 && deciding.every((gate) => gate.unclear),
    ...parts,
    findings: parts.findings
      .slice(0, LIMITS.findings)
      .map((finding) => ({ ...finding, message: clip(finding.message, LIMITS.message) })),
  };
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}
