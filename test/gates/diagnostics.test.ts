import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { classify } from "../../src/gates/classify.ts";
import { signOf, unfoundPackages } from "../../src/gates/environment.ts";
import { failedResult, LIMITS } from "../../src/gates/results.ts";
import { CASES, caseNamed, places, runOf } from "./support.ts";

const SEEDED = { seed: 105, numRuns: 100 };
const filesOf = (entry) => entry.diagnostics.map(({ file }) => file);
const read = (entry, output = entry.output) =>
  runOf(output, { exitCode: entry.exitCode, files: filesOf(entry) });

// The same words as an invented package. The manifest tells them apart: see blame.test.ts.
const UNINSTALLED = {
  "tsc5-package-not-installed": "tiny-money-helper",
  "eslint10-plugin-not-installed": "eslint-plugin-tiny",
};

describe("real output", () => {
  test.each(CASES)("$name gives its diagnostics", (entry) => {
    const run = read(entry);
    // A label without a code leaves it open.
    const expected = entry.diagnostics.map(({ code, ...place }) =>
      code === null ? place : { ...place, code },
    );
    expect(places(run.problems)).toMatchObject(expected);
  });

  test.each(CASES.filter(({ name }) => !(name in UNINSTALLED)))("$name is $class", (entry) => {
    const run = read(entry);
    expect(signOf(run) ? "environment" : classify(run).class).toBe(entry.class);
  });

  test.each(Object.entries(UNINSTALLED))("%s names the package", (name, missing) => {
    expect(unfoundPackages(read(caseNamed(name)))).toEqual([missing]);
  });

  test("the rules can tell every failure of a known tool", () => {
    const unclear = CASES.filter((entry) => entry.class !== "environment" && entry.exitCode !== 0)
      .filter((entry) => classify(read(entry)).unclear)
      .map(({ name }) => name);
    expect(unclear).toEqual([]);
  });

  test.each([
    ...CASES.filter((entry) => "testCount" in entry).map(({ name, testCount }) => [name, testCount]),
    ["nodetest-no-tests", 0],
    ["jest-no-tests", 0],
    ["vitest-no-tests", 0],
    ["pytest-no-tests", 0],
    ["nodetest-timeout-tap", 1],
    ["cargo-assertion", 1],
    ["c8-coverage-threshold", 1],
    ["eslint10-mixed", undefined],
  ])("%s counts %s tests", (name, count) => {
    expect(read(caseNamed(name)).testCount).toBe(count);
  });
});

describe("reading", () => {
  test("an unknown tool is unclear, and keeps its tail", () => {
    const run = runOf("checking\nsomething is off\n");
    expect(failedResult(run, classify(run))).toMatchObject({
      class: "tactical",
      unclear: true,
      diagnostics: [],
      outputTail: "checking\nsomething is off",
    });
  });

  test.each([
    ["--- FAIL: TestAdd (0.00s)\n    calc_test.go:7: Not equal\n        want: 3\n", "Not equal\nwant: 3"],
    ["=== RUN   TestAdd\n    calc_test.go:7: got -1\n--- FAIL: TestAdd (0.00s)\n", "got -1"],
    [
      "panic: test timed out after 1s\n\trunning tests:\n\t\tTestAdd (1s)\n\t_testmain.go:46\n\t/repo/tax/calc_test.go:7\n",
      "panic: test timed out after 1s",
    ],
  ])("a Go failure is placed in its own package: %j", (output, message) => {
    const files = ["cart/calc_test.go", "tax/calc_test.go"];
    const { problems } = runOf(`${output}FAIL\texample.com/shop/tax\t0.031s\n`, { files });
    expect(problems).toMatchObject([{ file: "tax/calc_test.go", line: 7, test: "TestAdd", message }]);
  });

  test("warnings count only when they fail the gate", () => {
    const eslint = "/repo/a.js\n  1:1  warning  Unexpected console statement  no-console\n\n";
    const oxlint = caseNamed("oxlint-unused-import").output;
    const tsc = caseNamed("tsc5-syntax-error").output;
    expect(runOf(eslint + oxlint + tsc).problems.map(({ code }) => code)).toEqual(["TS1005"]);
    expect(runOf(oxlint, { exitCode: 0 }).problems).toEqual([]);
    expect(runOf(`${eslint}ESLint found too many warnings (maximum: 0).`).problems).toHaveLength(1);
  });

  test("Jest's recap of a long run is not counted again", () => {
    const [failure, totals] = caseNamed("jest-assertion").output.split("Test Suites:");
    const output = `${failure}Summary of all failing tests\n${failure}Test Suites:${totals}`;
    expect(runOf(output).problems).toHaveLength(1);
  });

  test("an assertion that quotes a fault, or a test named for one, is no sign of it", () => {
    const output = caseNamed("vitest-assertion")
      .output.replaceAll("totals", "reports ENOSPC")
      .replace("expected 3 to be 4", "expected 'ECONNREFUSED' to be 'circular import'");
    expect(signOf(runOf(output))).toBeUndefined();
    expect(classify(runOf(output)).class).toBe("tactical");
  });

  test("a result stays within its limits", () => {
    const line = `src/a.ts(1,1): error TS2322: ${"x".repeat(5000)}\n`;
    const run = runOf(line.repeat(120));
    const result = failedResult(run, classify(run));
    expect(result.diagnostics).toHaveLength(LIMITS.diagnostics);
    expect(result.omitted).toBe(120 - LIMITS.diagnostics);
    expect(result.diagnostics[0].message).toHaveLength(LIMITS.message);
    expect(result.outputTail).toHaveLength(LIMITS.tail);
  });
});

describe("properties", () => {
  const anyCase = fc.constantFrom(...CASES);
  const singlePackage = anyCase.filter(({ name }) => !/^(pnpm|turbo|npm)-/.test(name));
  const folder = fc.stringMatching(/^[a-zé]{1,6}( [a-z]{1,4})?$/);

  test("line endings and colour change nothing", async () => {
    await fc.assert(
      fc.property(anyCase, fc.constantFrom("\r\n", "\u001b[0m\n\u001b[31m"), (entry, ending) => {
        expect(read(entry, entry.output.replaceAll("\n", ending)).problems).toEqual(read(entry).problems);
      }),
      SEEDED,
    );
  });

  test("paths are relative to the repository, wherever the checkout and the sub-project lie", async () => {
    await fc.assert(
      fc.property(singlePackage, folder, folder, (entry, home, directory) => {
        const root = `/${home}/tree`;
        const files = filesOf(entry).map((file) => `${directory}/${file}`);
        const run = runOf(entry.output.replaceAll("/repo", `${root}/${directory}`), {
          exitCode: entry.exitCode,
          root,
          directory,
          files,
        });
        expect(run.problems.map(({ file }) => file)).toEqual(files);
        expect(run.lines.join("\n")).not.toContain(root);
      }),
      SEEDED,
    );
  });

  test("packages whose lines are prefixed and interleaved keep their own diagnostics", async () => {
    await fc.assert(
      fc.property(singlePackage, singlePackage, (first, second) => {
        const streams = Object.entries({ "apps/a": first, "apps/b": second }).map(([name, entry]) => ({
          files: filesOf(entry).map((file) => `${name}/${file}`),
          lines: [
            `${name} check$ run`,
            ...entry.output
              .replaceAll("/repo", `/repo/${name}`)
              .split("\n")
              .map((line) => `${name} check: ${line}`),
          ],
        }));
        const [a, b] = streams.map(({ lines }) => lines);
        const mixed = [
          ...a.flatMap((line, index) => [line, ...b.slice(index, index + 1)]),
          ...b.slice(a.length),
        ];
        const files = streams.flatMap((stream) => stream.files);
        fc.pre(![first, second].some(({ name }) => name === "oxlint-unused-import"));
        expect(runOf(mixed.join("\n"), { files }).problems.map(({ file }) => file)).toEqual(files);
      }),
      SEEDED,
    );
  });

  test("two tools in one output give the diagnostics of both", async () => {
    const tool = ({ name }) => /^[a-z]+/.exec(name)[0];
    const failing = singlePackage.filter(({ name }) => name !== "oxlint-unused-import");
    const keys = (problems) => problems.map(({ file, line, code }) => `${file}:${line} ${code}`);
    await fc.assert(
      fc.property(failing, failing, (first, second) => {
        fc.pre(tool(first) !== tool(second));
        const both = runOf(first.output + second.output, { files: [...filesOf(first), ...filesOf(second)] });
        const apart = [...read(first).problems, ...read(second).problems];
        expect(new Set(keys(both.problems))).toEqual(new Set(keys(apart)));
      }),
      { ...SEEDED, numRuns: 400 },
    );
  });

  test("shuffled, cut and garbled output never throws or names a file outside the repository", async () => {
    const realLine = fc.constantFrom(...CASES.flatMap(({ output }) => output.split("\n")));
    const garbled = fc
      .tuple(
        realLine,
        fc.nat(60),
        fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("../../", "%", "/")),
      )
      .map(([line, at, noise]) => line.slice(0, at) + noise + line.slice(at));
    await fc.assert(
      fc.property(fc.array(fc.oneof(realLine, garbled), { minLength: 40, maxLength: 120 }), (lines) => {
        const run = runOf(lines.join("\n"));
        const { diagnostics } = failedResult(run, { ...classify(run), note: signOf(run)?.note });
        expect(diagnostics.filter(({ file }) => /^(\/|\.\.\/)/.test(file ?? ""))).toEqual([]);
      }),
      SEEDED,
    );
  });
});
