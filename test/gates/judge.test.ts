import { realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkCommit } from "../../src/gates/check.ts";
import { runFixer } from "../../src/gates/fixer.ts";
import { NODE_TEST, places, project, SHOP, testFile } from "./support.ts";

const MODULES = realpathSync(join(import.meta.dirname, "../../node_modules"));
const WITH_TOOLS = { network: false, read: [MODULES], env: [] };
const BROKEN = { "src/math.js": "export function add(a, b) {\n  return a - b;\n}\n" };

describe("judge", () => {
  test("one verdict holds the failures of every gate, with paths from the repository's root", async () => {
    const files = { ...SHOP, "src/a.ts": "export const a = 1;\n", "tsconfig.json": '{ "include": ["src"] }' };
    const under = (entries) =>
      Object.fromEntries(Object.entries(entries).map(([path, text]) => [`my web/${path}`, text]));
    const { verdictFor, commands } = await project(under(files), {
      directory: "my web",
      sandbox: WITH_TOOLS,
      gates: {
        lint: `"${MODULES}/.bin/oxlint" --deny-warnings src`,
        build: `"${MODULES}/.bin/tsc" --noEmit`,
        test: NODE_TEST,
      },
    });
    const seen = [];
    const verdict = await verdictFor(
      under({ ...BROKEN, "src/a.ts": 'const b = 2;\nexport const a: number = "1";\n' }),
      {
        onGate: ({ name }) => seen.push(name),
      },
    );

    expect(verdict).toMatchObject({ passed: false, class: "tactical", unclear: false });
    expect(verdict.gates.map((gate) => [gate.class, ...places(gate.diagnostics)])).toEqual([
      ["trivial", { file: "my web/src/a.ts", line: 1, code: "eslint(no-unused-vars)" }],
      ["tactical", { file: "my web/src/a.ts", line: 2, code: "TS2322" }],
      ["tactical", { file: "my web/test/math.test.js", line: 4, code: "ERR_ASSERTION" }],
    ]);
    expect(seen).toEqual(["lint", "build", "test"]);
    expect(commands).toHaveLength(3);
  });

  test("an invented import comes back before any gate, with the real dependencies", async () => {
    const dependencies = Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`package-${n}`, "1"]));
    const manifest = JSON.stringify({ type: "module", dependencies });
    const { verdictFor, commands } = await project({ ...SHOP, "package.json": manifest });
    const verdict = await verdictFor({ "src/tax.js": 'import "tiny-money-helper";\n' });
    expect(verdict).toMatchObject({ class: "tactical", gates: [{ name: "imports", passed: false }] });
    expect(verdict.gates[0].diagnostics[0].message).toContain("package-9");
    expect(commands).toEqual([]);
  });

  test("fewer tests are a finding until a person accepts it, and no tests are a failure", async () => {
    const perItem = testFile(
      "for (const item of items) test(item, () => assert.ok(item));",
      'import { items } from "../src/items.js";',
    );
    const { verdictFor } = await project({
      "package.json": SHOP["package.json"],
      "src/items.js": 'export const items = ["a", "b"];\n',
      "test/items.test.js": perItem,
    });
    const fewer = { "src/items.js": 'export const items = ["a"];\n' };
    const verdict = await verdictFor(fewer);
    expect(verdict).toMatchObject({ passed: false, findings: [{ kind: "fewer-tests" }] });
    expect(await verdictFor(fewer, { acceptedFindings: [verdict.findings[0].id] })).toMatchObject({
      passed: true,
    });

    const none = await verdictFor({ "test/items.test.js": null });
    expect(none.gates).toMatchObject([{ passed: false, exitCode: 0, testCount: 0 }]);
    expect(none.findings).toMatchObject([{ kind: "test-deleted" }]);
  });

  test("a test file that cannot be parsed is a finding only where the gates accept it", async () => {
    const { verdictFor } = await project(SHOP);
    const emptied = (code) => ({ "test/math.test.js": testFile(`test("adds", () => {});\n${code}`) });
    expect(await verdictFor({ ...BROKEN, ...emptied('() => import.source("node:fs");') })).toMatchObject({
      passed: false,
      gates: [{ passed: true }],
      findings: [{ kind: "test-unreadable", file: "test/math.test.js" }],
    });
    expect(await verdictFor(emptied("{"))).toMatchObject({ class: "tactical", findings: [] });
  });

  test("a gate that rewrites a tracked file does not pass, and its by-products stay out of the tree", async () => {
    const gates = { lint: "echo log > lint.log; tr -d '\\r' < notes.txt > clean; cp clean notes.txt" };
    const { verdictFor, repo } = await project({ "notes.txt": "a\n" }, { gates });
    const verdict = await verdictFor({ "notes.txt": "b\r\n" });
    expect(verdict).toMatchObject({ passed: false, class: "trivial", rewrittenPaths: ["notes.txt"] });
    expect(repo.git("ls-tree", "--name-only", verdict.rewrittenTree)).toBe("notes.txt");
    expect(await verdictFor({ "notes.txt": "b\n" })).toMatchObject({ passed: true });
  });
});

describe("runFixer", () => {
  test("keeps the fixer's changes to the given paths only, even when faults remain", async () => {
    const fix = "for f in *.txt; do echo fixed > $f; done; exit 1";
    const { context, change, repo } = await project({ "old.txt": "messy\n" }, { fix });
    const request = { ...context, commit: change({ "new.txt": "messy\n" }), paths: ["new.txt"] };
    expect(repo.git("diff", "--name-only", request.commit, await runFixer(request))).toBe("new.txt");

    const own = repo.git("rev-parse", `${request.commit}^{tree}`);
    for (const other of [null, "true", "echo half > new.txt; kill -9 $$"]) {
      expect(await runFixer({ ...request, settings: { ...context.settings, fix: other } })).toBe(own);
    }
  });
});

describe("checkCommit", () => {
  test("the base itself is judged by one run of its gates", async () => {
    const { context, commands } = await project(SHOP);
    const { verdict } = await checkCommit({ ...context, commit: context.base });
    expect(verdict).toMatchObject({ passed: true, gates: [{ name: "test", testCount: 1 }] });
    expect(commands).toHaveLength(1);
  });

  test("a red base fails, and a commit that mends it passes", async () => {
    const { context, change } = await project({ ...SHOP, ...BROKEN });
    expect((await checkCommit({ ...context, commit: context.base })).verdict.class).toBe("tactical");
    expect(await checkCommit({ ...context, commit: change(SHOP) })).toMatchObject({
      baseline: { status: "red" },
      verdict: { passed: true },
    });
  });

  test.each([
    ["runs no test", NODE_TEST, "tactical"],
    ["is rewritten by its gate", "echo more > a.txt", "trivial"],
    ["lacks a program", "no-such-program", "environment"],
  ])("a base that %s does not pass", async (_, command, expected) => {
    const { context } = await project({ "a.txt": "a\n" }, { gates: { test: command } });
    expect((await checkCommit({ ...context, commit: context.base })).verdict).toMatchObject({
      passed: false,
      class: expected,
    });
  });
});
