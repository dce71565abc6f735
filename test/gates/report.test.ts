import { describe, expect, test } from "vitest";
import { classify } from "../../src/gates/classify.ts";
import { fingerprintOf, improvesOn, scoreOf } from "../../src/gates/progress.ts";
import { describeVerdict, summarizeVerdict } from "../../src/gates/report.ts";
import { failedCheck, failedResult, passedResult, verdictOf } from "../../src/gates/results.ts";
import { caseNamed, runOf } from "./support.ts";

/** Gates by name, each with a failure's output or null for a pass. */
function verdict(outputs, { covered, findings = [] } = {}) {
  const gates = Object.entries(outputs).map(([name, output]) => {
    const run = { ...runOf(output ?? "", { exitCode: output === null ? 0 : 1 }), name };
    return run.failed ? failedResult(run, classify(run)) : passedResult(run);
  });
  if (covered < 80) gates.push(failedCheck("coverage", { class: "tactical" }, []));
  const uncovered = [{ file: "a.ts", lines: [1, 3, 4, 5, 8, 9] }];
  return verdictOf({
    gates,
    findings,
    coverage: covered ? { changedLines: covered, min: 80, uncovered } : null,
  });
}

const errors = (count, text = "Wrong type.") =>
  Array.from({ length: count }, (_, n) => `a.ts(${n + 1},1): error TS2322: ${text}\n`).join("");
const GREEN = { build: null, test: null };
const FINDING = { id: "s-1", kind: "suppression", file: "a.ts", line: 2, message: "Adds @ts-ignore." };

describe("progress", () => {
  test("each of these improves on all before it, and on none after", () => {
    const scores = [
      verdict({ imports: "x" }),
      verdict({ install: "x" }),
      verdict({ build: errors(90), test: null }),
      verdict({ build: errors(70), test: null }),
      verdict({ build: null, test: errors(99) }),
      verdict(GREEN, { covered: 50 }),
      verdict(GREEN, { covered: 75 }),
      verdict(GREEN, { covered: 90, findings: [FINDING] }),
      verdict(GREEN, { covered: 85 }),
    ].map(scoreOf);
    for (const [i, score] of scores.entries()) {
      expect(scores.map((best) => improvesOn(score, best))).toEqual(scores.map((_, j) => j < i));
    }
    expect(improvesOn(scores[0], undefined)).toBe(true);
  });

  test("a fingerprint ignores moved lines and durations, and nothing else", () => {
    const of = (output) => fingerprintOf(verdict({ test: output }));
    const { output } = caseNamed("vitest-assertion");
    expect(of(output.replaceAll(":5:25", ":9:25").replace("259ms", "1s"))).toBe(of(output));
    expect(of(output.replace("expected 3", "expected 5"))).not.toBe(of(output));
    expect(of("a.sql:3: bad join after 3ms")).toBe(of("a.sql:7: bad join after 12ms"));
    expect(of("a.sql:3: bad join")).not.toBe(of("a.sql:3: bad index"));
    expect(fingerprintOf(verdict(GREEN, { covered: 50 }))).not.toBe(
      fingerprintOf(verdict(GREEN, { covered: 75 })),
    );
  });
});

describe("reports", () => {
  test("a failure shows its diagnostics, output, uncovered ranges and findings", () => {
    expect(
      describeVerdict(verdict({ lint: null, build: errors(1) }, { covered: 50, findings: [FINDING] })),
    ).toBe(
      [
        "Failed (tactical): build (1 problem), coverage; 50% of changed lines covered; 1 finding",
        "build failed with exit code 1.\n  a.ts:1 [TS2322] Wrong type.",
        "The end of build's output:\n  a.ts(1,1): error TS2322: Wrong type.",
        "coverage failed.",
        "Changed lines that no test runs:\n  a.ts: 1, 3-5, 8-9",
        "The change weakens the gates:\n  a.ts:2 [suppression] Adds @ts-ignore.",
      ].join("\n\n"),
    );
  });

  test("no gate crowds out another", () => {
    const names = ["lint", "types", "build", "test"];
    const outputs = Object.fromEntries(
      names.map((name) => [name, `${errors(200, "x".repeat(400))}end of ${name}`]),
    );
    const text = describeVerdict(verdict(outputs, { findings: [FINDING] }));
    expect(text.length).toBeLessThanOrEqual(12_000);
    for (const name of names) expect(text).toContain(`\n  end of ${name}`);
    expect(text).toMatch(/… and 19\d more/);
    expect(text).toContain("Adds @ts-ignore.");
  });

  test("a pass is one line", () => {
    expect(summarizeVerdict(verdict(GREEN, { covered: 85 }))).toBe(
      "Passed: build, test; 85% of changed lines covered",
    );
  });
});
