import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { baselineOf } from "../../src/gates/baseline.ts";
import { Layout } from "../../src/gates/diagnostics/paths.ts";
import { codeLines } from "../../src/gates/line-coverage/code-lines.ts";
import { parseReport } from "../../src/gates/line-coverage/formats.ts";
import { needsTests } from "../../src/gates/line-coverage/source-files.ts";
import { describeVerdict } from "../../src/gates/report.ts";
import { FIXTURES, NODE_TEST, project, SHOP, testFile, WITH_LCOV } from "./support.ts";

describe("reports", () => {
  test.each(["lcov.info", "coverage-final.json", "cobertura-coverage.xml"])("%s", async (name) => {
    const text = readFileSync(join(FIXTURES, "coverage", name), "utf8").replaceAll("/repo", "/my repo/web");
    const locate = new Layout({ root: "/my repo", directory: "web", files: [] }).locator();
    for (const saved of [text, `\uFEFF${text.trimEnd().replaceAll("\n", "\r\n")}`]) {
      const report = await parseReport(saved, locate);
      expect([...report.keys()]).toEqual(["web/src/cart.ts", "web/src/math.ts"]);
      expect(Object.fromEntries(report.get("web/src/math.ts"))).toEqual({
        1: true,
        2: true,
        5: true,
        6: false,
        7: false,
        9: false,
        10: false,
        12: false,
      });
    }
  });

  test("a line that any section ran is covered", async () => {
    const text = "SF:a:b,c.js\nDA:1,1\nDA:2,0\nend_of_record\nSF:a:b,c.js\nDA:1,0\nDA:2,0\nend_of_record";
    const report = await parseReport(text, (path) => path);
    expect(Object.fromEntries(report.get("a:b,c.js"))).toEqual({ 1: true, 2: false });
  });
});

describe("reports that the gates supply", () => {
  test("Go's profile names files by import path, and lines by block", async () => {
    const profile = "mode: set\nexample.com/shop/a.go:2.9,3.8 1 1\nexample.com/shop/a.go:3.8,5.2 1 0\n";
    const { verdictFor } = await project(
      { "go.mod": "module example.com/shop\n", "a.go": "", "shop/a.go": "", profile },
      { gates: { test: "cp profile coverage.out" }, coverage: { report: "coverage.out", min: 80 } },
    );
    const { coverage } = await verdictFor({ "a.go": "package shop\nfunc A() {\nif b() {\nc()\n}\n}\n" });
    expect(coverage).toMatchObject({ changedLines: 50, uncovered: [{ file: "a.go", lines: [4, 5] }] });
  });

  test("each package has its own, and a package without one is not measured", async () => {
    const files = (name, hits) => ({
      [`${name}/package.json`]: "{}",
      [`${name}/src/index.js`]: "",
      [`${name}/lcov`]: `SF:src/index.js\nDA:1,${hits}\nend_of_record\n`,
    });
    const { verdictFor } = await project(
      { ...files("a", 1), ...files("b", 0), ...files("c", 0) },
      {
        gates: { test: "for name in a b; do cp $name/lcov $name/lcov.info; done; true" },
        coverage: { report: "lcov.info", packages: ["a", "b"], min: 80 },
      },
    );
    const edit = (...names) => Object.fromEntries(names.map((name) => [`${name}/src/index.js`, "run();\n"]));

    expect((await verdictFor(edit("a", "b", "c"))).coverage).toMatchObject({
      changedLines: 50,
      uncovered: [{ file: "b/src/index.js" }],
    });
    expect(await verdictFor(edit("c"))).toMatchObject({ passed: true, coverage: null });
    const { gates } = await verdictFor({ ...edit("a"), "b/lcov": null });
    expect(gates.at(-1).note).toBe("The report, b/lcov.info, was not written.");
  });
});

describe("what needs a test", () => {
  test.each([
    ["a.ts", 'import type { B } from "./b";\nexport interface A {\n  b: B;\n}\nexport type { B };\n', []],
    ["a.ts", "/**\n * Doc\n */\nexport const a: {\n  b: 1;\n} = f(); // why\ndeclare const c: 1;\n", [4, 6]],
    ["a.tsx", 'export * from "./b";\nexport default () => (\n  <a />\n);\n', [2, 3, 4]],
    ["a.py", '"""Doc\nmore\n"""\n# note\nx = """\ntext\n"""\ny = 1\n', [5, 6, 7, 8]],
    ["mod.rs", "pub mod a;\npub struct B;\n", []],
  ])("the code lines of %s: %j", (path, source, lines) => {
    expect([...codeLines(path, source)]).toEqual(lines);
  });

  test("the product's code does, and tests, docs and tooling do not", () => {
    const product = ["src/a.ts", "lib/latest.js", "src/scripts/run.ts", "src/app.config.ts", "shop/cart.py"];
    const rest = ["src/a.test.ts", "test/util.js", "a.d.ts", "README.md", "vite.config.ts", "scripts/x.js"];
    expect([...product, ...rest, ".eslintrc.cjs", "docs/conf.py"].filter(needsTests)).toEqual(product);
  });
});

describe("with node:test", () => {
  const report = "coverage/lcov.info";
  const variant = (command) => ({ coverage: { report, min: 80, variant: { gate: "test", command } } });
  const clamp = `${SHOP["src/math.js"]}// Keeps it low.\nexport function clamp(a) {\n  if (a > 9) {\n    a = 9;\n    a += 0;\n  }\n  return a;\n}\n`;
  const calls = (body) => ({
    "src/math.js": clamp,
    "test/clamp.test.js": testFile(
      `test("clamps", () => { ${body} });`,
      'import { clamp } from "../src/math.js";',
    ),
  });

  test("changed lines decide, and the report is no rewrite", async () => {
    const { verdictFor } = await project(SHOP, variant(WITH_LCOV));

    const partly = await verdictFor(calls("assert.equal(clamp(1), 1);"));
    expect(partly).toMatchObject({ passed: false, class: "tactical", unclear: false });
    expect(partly.coverage).toEqual({
      changedLines: 57.14,
      min: 80,
      uncovered: [{ file: "src/math.js", lines: [7, 8, 9] }],
    });
    expect(describeVerdict(partly)).toContain("src/math.js: 7-9");

    const fully = await verdictFor(calls("assert.equal(clamp(1), 1); assert.equal(clamp(10), 9);"));
    expect(fully).toMatchObject({ passed: true, class: null, coverage: { changedLines: 100 } });
    expect(fully.rewrittenTree).toBeUndefined();

    const unloaded = await verdictFor({ "src/tax.js": "// Tax.\nexport const tax = 1;\n" });
    expect(unloaded.coverage).toMatchObject({
      changedLines: 0,
      uncovered: [{ file: "src/tax.js", lines: [2] }],
    });

    const inert = await verdictFor({ "src/types.ts": "export type A = 1;\n", "README.md": "Shop\n" });
    expect(inert).toMatchObject({ passed: true, coverage: { changedLines: 100 } });
  });

  test.each([
    ["turns the base red", "false", "fails"],
    ["writes no report", NODE_TEST, "writes no report"],
    [
      "reports only built files",
      `mkdir coverage; printf 'SF:dist/a.js\\nend_of_record' > ${report}`,
      "source files",
    ],
  ])("a variant that %s gives way to the plain gate", async (_, command, why) => {
    const { context, verdictFor } = await project(SHOP, variant(command));
    expect(await baselineOf(context)).toMatchObject({
      status: "green",
      coverage: "none",
      notes: [expect.stringContaining(why)],
    });
    expect(await verdictFor({ "src/tax.js": "export const tax = 1;\n" })).toMatchObject({
      passed: true,
      coverage: null,
    });
  });

  test("a committed, empty or broken report never passes", async () => {
    const forged = "SF:src/tax.js\nDA:1,1\nend_of_record\n";
    const gates = { test: `mkdir -p coverage; [ ! -f next.txt ] || cp next.txt ${report}` };
    const { verdictFor } = await project(
      { ...SHOP, "next.txt": forged.replace("tax", "math") },
      { gates, coverage: { report, min: 80 } },
    );
    for (const [files, fault] of [
      [{ "next.txt": null, [report]: forged }, "was not written"],
      [{ "next.txt": "" }, "names no file"],
      [{ "next.txt": '{"src/tax.js": ' }, "is not valid"],
    ]) {
      const verdict = await verdictFor({ "src/tax.js": "export const tax = 1;\n", ...files });
      expect(verdict).toMatchObject({ passed: false, coverage: null });
      expect(verdict.gates.at(-1)).toMatchObject({ name: "coverage", note: expect.stringContaining(fault) });
    }
  });

  test("a configured report that no gate writes stops the run at the base", async () => {
    const { context } = await project(
      { ...SHOP, [report]: "SF:src/math.js\nend_of_record\n" },
      { coverage: { report, min: 80 } },
    );
    const baseline = await baselineOf(context);
    expect(baseline.status).toBe("environment");
    expect(baseline.gates.at(-1).note).toContain("No gate writes coverage/lcov.info");
  });
});
