import { clip } from "./results.ts";
import type { Baseline, Coverage, Diagnostic, Finding, GateResult, Verdict } from "./verdict.ts";

const MAX_LENGTH = 12_000;

/** Writes one part of a report within the room that it is given. */
type Part = (room: number) => string;

/** For a repair prompt and for a terminal alike. */
export function describeVerdict(verdict: Verdict): string {
  const { gates, coverage, findings, rewrittenPaths = [] } = verdict;
  const uncovered =
    coverage && coverage.changedLines < coverage.min ? coverage.uncovered.map(uncoveredLine) : [];
  return fit([
    text(summarizeVerdict(verdict)),
    ...gates.flatMap(gateParts),
    ...list("Changed lines that no test runs:", uncovered),
    ...list("The change weakens the gates:", findings.map(findingLine)),
    ...list("The gates changed these files, so what they checked is not what was committed:", rewrittenPaths),
  ]);
}

export function describeBaseline({ commit, status, gates, notes }: Baseline): string {
  const headline = {
    green: "passes its gates",
    red: `fails its gates: ${failedNames(gates)}`,
    environment: "could not be checked on this machine",
  }[status];
  return fit([
    text(`The base, ${commit.slice(0, 7)}, ${headline}.`),
    ...gates.flatMap(gateParts),
    ...notes.map(text),
  ]);
}

export function summarizeVerdict({
  passed,
  class: worst,
  gates,
  coverage,
  findings,
  rewrittenTree,
}: Verdict): string {
  const named = (label: string, chosen: readonly GateResult[]) =>
    chosen.length > 0 && `${label} ${chosen.map(({ name }) => name).join(", ")}`;
  const parts = [
    passed ? gates.map(({ name }) => name).join(", ") : failedNames(gates),
    coverage && `${coverage.changedLines}% of changed lines covered`,
    findings.length > 0 && count(findings.length, "finding"),
    rewrittenTree !== undefined && "the gates rewrote files",
    named(
      "flaky:",
      gates.filter((gate) => gate.flaky),
    ),
    named(
      "old failures tolerated in",
      gates.filter((gate) => gate.passed && gate.tolerated),
    ),
  ];
  return `${passed ? "Passed" : `Failed (${worst})`}: ${parts.filter(Boolean).join("; ")}`.replace(
    /\s+/g,
    " ",
  );
}

function failedNames(gates: readonly GateResult[]): string {
  return gates
    .filter((gate) => !gate.passed)
    .map(({ name, diagnostics, omitted = 0 }) =>
      diagnostics.length > 0 ? `${name} (${count(diagnostics.length + omitted, "problem")})` : name,
    )
    .join(", ");
}

function gateParts(gate: GateResult): Part[] {
  const { name, passed, exitCode, note, diagnostics, omitted, outputTail, tolerated = [] } = gate;
  const old = list(
    `${name}: failures that the base has too, which do not count:`,
    tolerated.map(diagnosticLine),
  );
  if (passed) return [...(note ? [text(`${name}: ${note}`)] : []), ...old];

  const heading = [`${name} failed${exitCode ? ` with exit code ${exitCode}` : ""}.`, note]
    .filter(Boolean)
    .join(" ");
  return [
    ...(diagnostics.length > 0 ? list(heading, diagnostics.map(diagnosticLine), omitted) : [text(heading)]),
    ...(outputTail ? [tail(`The end of ${name}'s output:`, outputTail)] : []),
    ...old,
  ];
}

function diagnosticLine({ file, line, code, message }: Diagnostic): string {
  const place = file !== null && `${file}${line === null ? "" : `:${line}`}`;
  return [place, code && `[${code}]`, message.replaceAll("\n", "\n    ")].filter(Boolean).join(" ");
}

function findingLine(finding: Finding): string {
  return diagnosticLine({ ...finding, code: finding.kind });
}

function uncoveredLine({ file, lines }: Coverage["uncovered"][number]): string {
  const ranges = lines.flatMap((line, index) => {
    const [starts, ends] = [lines[index - 1] !== line - 1, lines[index + 1] !== line + 1];
    if (starts) return [`${index === 0 ? "" : ", "}${line}`];
    return ends ? [`-${line}`] : [];
  });
  return `${file}: ${ranges.join("")}`;
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

function text(content: string): Part {
  return (room) => clip(content, room);
}

function list(heading: string, items: readonly string[], omitted = 0): Part[] {
  const within = (room: number) => {
    const more = (shown: number) =>
      shown < items.length + omitted ? `\n  … and ${items.length + omitted - shown} more` : "";
    let written = heading;
    let shown = 0;
    for (const item of items) {
      const next = `${written}\n  ${item}`;
      if (shown > 0 && next.length + more(shown + 1).length > room) break;
      written = next;
      shown += 1;
    }
    return clip(written + more(shown), room);
  };
  return items.length > 0 ? [within] : [];
}

function tail(heading: string, output: string): Part {
  return (room) => {
    const lines = output.split("\n").map((line) => `\n  ${line}`.trimEnd() || "\n");
    let length = lines.reduce((total, line) => total + line.length, heading.length);
    while (length > room && lines.length > 1) length -= lines.shift()?.length ?? 0;
    return clip(heading + lines.join(""), room);
  };
}

/** Short parts are kept whole and the long ones share the rest, so that no failure crowds out another. */
function fit(parts: readonly Part[]): string {
  const sized = parts.map((part) => ({ part, written: part(MAX_LENGTH) }));
  let left = MAX_LENGTH - 2 * parts.length;
  for (const [index, entry] of sized.toSorted((a, b) => a.written.length - b.written.length).entries()) {
    const room = Math.max(1, Math.floor(left / (parts.length - index)));
    if (entry.written.length > room) entry.written = entry.part(room);
    left -= entry.written.length;
  }
  return sized.map(({ written }) => written).join("\n\n");
}
