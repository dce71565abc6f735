import { describe, expect, test } from "vitest";
import { baselineOf } from "../../src/gates/baseline.ts";
import { Change } from "../../src/gates/change.ts";
import { summarizeVerdict } from "../../src/gates/report.ts";
import { compare, failureKeys } from "../../src/gates/tolerance.ts";
import { caseNamed, NODE_TEST, project, runOf, SHOP, testFile } from "./support.ts";

const OLD = testFile('test("old", () => assert.equal(1, 2));');
const RED = { ...SHOP, "test/old.test.js": OLD };

describe("a red base", () => {
  test("under tolerate, only new failures count", async () => {
    const { verdictFor } = await project(RED, { redBase: "tolerate" });
    const shifted = await verdictFor({ "test/old.test.js": `// Moved down.\n\n${OLD}` });
    expect(shifted).toMatchObject({
      passed: true,
      gates: [{ tolerated: [{ file: "test/old.test.js", line: 6 }] }],
    });
    expect(summarizeVerdict(shifted)).toContain("old failures tolerated in test");

    const worse = await verdictFor({ "src/math.js": "export const add = () => 0;\n" });
    expect(worse).toMatchObject({ passed: false, gates: [{ diagnostics: [{ file: "test/math.test.js" }] }] });
  });

  test("under fix, the old failures count too", async () => {
    const { verdictFor } = await project(RED, { redBase: "fix" });
    expect((await verdictFor({ "README.md": "Shop\n" })).gates[0].diagnostics).toMatchObject([
      { file: "test/old.test.js" },
    ]);
  });

  test.each([
    ["hides a later command", "npm test", "stop at its first failure"],
    ["prints nothing", "false", "nothing to compare"],
    ["prints too much", "yes failure | head -c 1200000; false", "cut short"],
  ])("a gate that %s is not tolerated", async (_, command, why) => {
    const manifest = JSON.stringify({ type: "module", scripts: { test: `${NODE_TEST} && node more.js` } });
    const files = { ...RED, "package.json": manifest };
    const { context, verdictFor } = await project(files, { redBase: "tolerate", gates: { test: command } });
    expect((await baselineOf(context)).notes).toEqual([expect.stringContaining(why)]);
    expect((await verdictFor({ "README.md": "Shop\n" })).passed).toBe(false);
  });
});

describe("comparing with the base", () => {
  const tolerates = (before, after, { changes = [], ...options } = {}) =>
    compare(runOf(after, options), failureKeys(runOf(before)), new Change(changes)).tolerated;
  const error = (file, line) => `${file}(${line},1): error TS2322: Wrong type.\n`;
  const edit = (path, oldPath, lines) => ({
    path,
    oldPath,
    added: lines.map((line) => ({ line, text: "" })),
  });

  test("a known tool's failure may move, but not multiply or be written anew", () => {
    const before = error("a.ts", 3);
    expect(tolerates(before, error("a.ts", 9))).toBe(true);
    expect(tolerates(before, error("b.ts", 3), { changes: [edit("b.ts", "a.ts", [])] })).toBe(true);
    expect(tolerates(before, error("b.ts", 3))).toBe(false);
    expect(tolerates(before, before + error("a.ts", 9))).toBe(false);
    expect(tolerates(before, error("a.ts", 9), { changes: [edit("a.ts", "a.ts", [9])] })).toBe(false);
  });

  test("failures past what a verdict holds are compared too", () => {
    const before = Array.from({ length: 300 }, (_, n) => error(`f${n}.ts`, 1)).join("");
    expect(tolerates(before, before)).toBe(true);
    expect(tolerates(before, before + error("new.ts", 1))).toBe(false);
  });

  test("a new failure that no parser reads is not hidden behind old ones", () => {
    const { output } = caseNamed("vitest-assertion");
    expect(tolerates(output, output.replace("259ms", "1.2s"))).toBe(true);
    expect(tolerates(output, `${output}ERROR: Coverage for lines (2%) does not meet global threshold`)).toBe(
      false,
    );
    expect(tolerates(output, output, { truncated: true })).toBe(false);
    expect(tolerates(output, output, { exitCode: 134 })).toBe(false);
  });

  test("an unknown tool must say the same, but for places and times", () => {
    const before = "a.sql:3: bad join\n3 errors in 0.4s\n";
    expect(tolerates(before, "a.sql:8: bad join\n3 errors in 1.1s\n")).toBe(true);
    expect(tolerates(before, "a.sql:3: bad join\n4 errors in 0.4s\n")).toBe(false);
    expect(tolerates(before, `a.sql:9: bad join\n${before}`)).toBe(false);
    expect(tolerates(before, before, { exitCode: 2 })).toBe(false);
  });
});
