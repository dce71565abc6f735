import { describe, expect, it } from "vitest";
import { findingsIn, swap } from "./weakening-support.ts";

const SOURCES = {
  "src/sum.test.ts": `import { strictEqual } from "node:assert";
describe("sum", () => {
  it("adds", () => {
    const total = sum(1, 2);
    expect(total).toBe(3);
    strictEqual(sum(0, 0), 0);
  });
  it("formats", () => {
    expect(format({ "a": 1 })).toEqual("one");
  });
  it.skip("later", () => { expect(sum(9, 9)).toBe(18); });
  it.each([[1, 2], [2, 4]])("doubles", (n, twice) => { expect(sum(n, n)).toBe(twice); });
});
`,
  "src/sum.ts":
    "// eslint-disable-next-line no-var -- old\nvar a = 1;\nexport const sum = (a, b) => a + b;\n",
  "src/__snapshots__/sum.test.ts.snap": "exports[`sum 1`] = `3`;\n",
  "tests/test_sum.py": `import pytest

def test_adds():
    """assert in a docstring"""
    assert add(1, 2) == 3
    assert name() == 'x'

@pytest.mark.parametrize("n, twice", [(1, 2), (2, 4)])
def test_doubles(n, twice):
    assert add(n, n) == twice
`,
  "src/lib.rs": `pub fn add<'a>(a: u8, b: u8) -> u8 { assert!(a < 9); a + b }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
        assert!(add(0, 0) == 0);
    }
}
`,
  "sum_test.go": `package sum

func TestAdd(t *testing.T) {
	cases := []row{
		{in: 1, want: 2},
	}
	if got := Add(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
}
`,
};
const [JS, SOURCE, SNAPSHOT, PY, RS, GO] = Object.keys(SOURCES);
const edit = (path: string, ...pairs: string[]) => ({ [path]: swap(SOURCES[path], ...pairs) });
const findings = findingsIn(SOURCES);

describe.concurrent("weakening", () => {
  const removed = "assertion-removed";
  const skipped = "test-skipped";
  it.each([
    ["a changed value", edit(JS, "toBe(3)", "toBe(4)"), [removed]],
    ["a looser matcher", edit(JS, "toBe(3)", "toBeDefined()"), [removed]],
    ["a commented-out assertion", edit(JS, "strictEqual(sum", "// strictEqual(sum"), [removed]],
    [
      "a swallowed assertion",
      edit(JS, "expect(total).toBe(3);", "try { expect(total).toBe(3); } catch {}"),
      [removed],
    ],
    ["an early return", edit(JS, "const total", "return; const total"), [removed, removed]],
    ["an exit above the tests", edit(JS, "describe(", "process.exit(0);\ndescribe("), Array(7).fill(removed)],
    [
      "a test file padded past what is read",
      edit(PY, "== 3", `== 4 # ${"x".repeat(1e6)}`),
      ["test-deleted", "test-deleted", removed, removed],
    ],
    ["a dropped table row", edit(JS, ", [2, 4]", ""), [removed]],
    [
      "a deleted test",
      edit(JS, 'it("formats", () => {\n    expect(format({ "a": 1 })).toEqual("one");\n  });', ""),
      ["test-deleted"],
    ],
    [
      "a test file renamed out of sight",
      { [JS]: null, "src/sum.old.ts": SOURCES[JS] },
      Array(4).fill("test-deleted").concat(removed, removed),
    ],
    [
      "skip, only and their other spellings",
      edit(JS, 'it("adds"', 'it.only("adds"', 'it("formats",', 'xit("formats", { todo: true },'),
      [skipped, skipped, skipped],
    ],
    ["a condition on a suite", edit(JS, "describe(", "describe.skipIf(process.env.CI)("), [skipped]],
    ["a rewritten snapshot", edit(SNAPSHOT, "`3`", "`4`"), [removed]],
    ["a widened suppression", edit(SOURCE, "-next-line no-var", ""), ["suppression"]],
    ["Python's changed value and row", edit(PY, "== 3", "== 4", ", (2, 4)", ""), [removed, removed]],
    ["Python's skip", edit(PY, "def test_adds", "@pytest.mark.skipif(slow)\ndef test_adds"), [skipped]],
    ["Python's test renamed out of sight", edit(PY, "def test_adds", "def adds"), ["test-deleted"]],
    ["Rust's changed value", edit(RS, "2), 3", "2), 4"), [removed]],
    [
      "Rust's ignore and should_panic",
      edit(RS, "#[test]", "#[test] #[ignore] #[should_panic]"),
      [skipped, skipped],
    ],
    ["Rust's dropped test attribute", edit(RS, "#[test]", ""), ["test-deleted"]],
    ["Go's test moved where go does not look", { [GO]: null, [`_old/${GO}`]: SOURCES[GO] }, ["test-deleted"]],
    [
      "Go's TestMain that drops the result",
      { "main_test.go": "func TestMain(m *M) { m.Run(); os.Exit(0) }" },
      [skipped],
    ],
    ["Go's changed values", edit(GO, "!= 3", "!= 4", "want: 2", "want: 3"), [removed, removed]],
    [
      "Go's skip and build tag",
      edit(GO, "\tcases", "\tt.Skip()\n\tcases", "package", "//go:build never\npackage"),
      [skipped, skipped],
    ],
  ])("finds %s", async (_, edits, kinds) => {
    expect((await findings(edits)).map(({ kind }) => kind)).toEqual(kinds);
  });

  it("finds each kind of suppression", async () => {
    const files = {
      "a.tsx": [
        "// @ts-nocheck",
        "/* eslint no-var: off */",
        "// @ts-expect-error",
        "// biome-ignore lint/a: why",
        "/* v8 ignore next */",
        "<a>{/* istanbul ignore next */}</a>",
      ],
      "a.py": ["import a  # why # noqa: F401", "b = 1  # type: ignore[misc]", "c = 1  # pragma: no cover"],
      "a.rs": ["#![allow(dead_code)]", "#[expect(clippy::all)] fn a() {}"],
      "a.go": ["var a = 1 //nolint:gosec"],
      "a.vue": ["<!-- eslint-disable -->"],
    };
    const found = await findings(
      Object.fromEntries(Object.entries(files).map(([path, lines]) => [path, lines.join("\n")])),
    );
    const expected = Object.entries(files).flatMap(([path, lines]) =>
      lines.map((_, index) => `${path}:${index + 1}`),
    );
    expect(found.map(({ file, line }) => `${file}:${line}`).sort()).toEqual(expected.sort());
  });

  it("keeps an id while the weakening stays, and gives a second one its own", async () => {
    const [first] = await findings({ "a.ts": "// @ts-ignore\na();" });
    const later = await findings({ "a.ts": "\n\n// @ts-ignore\nb();\n// @ts-ignore\nc();" });
    expect(later.map(({ id }) => id === first.id)).toEqual([true, false]);
  });
});

describe.concurrent("honest work", () => {
  it.each([
    [
      "new cases",
      edit(
        JS,
        "[2, 4]",
        "[2, 4], [3, 6]",
        'it("formats"',
        'it.todo("soon"); it.skipIf(isWindows)("new", () => { expect(a).toBe(1); });\nit("formats"',
      ),
    ],
    ["a moved file", { [JS]: null, "test/total.spec.ts": SOURCES[JS] }],
    [
      "renamed tests",
      { ...edit(JS, '"adds"', '"adds up"', '"later"', '"some day"'), ...edit(SNAPSHOT, "sum 1", "total 1") },
    ],
    ["reformatting", edit(JS, '"one")', "\n'one',\n)", '"a"', "a", ";\n", "\r\n", "  ", "\t")],
    [
      "a moved assertion",
      {
        ...edit(JS, "strictEqual(sum(0, 0), 0);", ""),
        "src/zero.test.ts":
          'import { strictEqual } from "assert"; it("zero", () => strictEqual(sum(0, 0), 0));',
      },
    ],
    ["a renamed function", { ...edit(JS, "sum(", "plus("), ...edit(SOURCE, "sum", "plus") }],
    ["a cast", edit(JS, "expect(total)", "expect(total! as number)")],
    ["a renamed variable", edit(JS, "total", "result")],
    [
      "a moved suppression",
      { [SOURCE]: "export const sum = 1;", "src/b.ts": "var b; // eslint-disable-line no-var" },
    ],
    [
      "words in strings and prose",
      {
        "a.md": "// eslint-disable\nit.skip(",
        "a.test.ts": 'log("// @ts-ignore", `it.only("a")`); // do not use eslint-disable',
        "a.py": 'a = "# noqa"',
        "a.rs": 'const A: &str = r#"#[allow(x)]"#;',
      },
    ],
    [
      "Python reformatted and renamed",
      edit(
        PY,
        "'x'",
        '"x"',
        "add(1, 2) == 3",
        "(\n        add(1, 2) == 3\n    )",
        "test_adds",
        "test_sums",
        "assert in",
        "in",
      ),
    ],
    [
      "Rust's own assertions and a new panic test",
      edit(
        RS,
        "assert!(a < 9);",
        "",
        "mod tests {",
        "mod tests {\n#[test] #[should_panic] fn overflows() { add(255, 1); }",
      ),
    ],
    [
      "Go's new row and message",
      edit(GO, "want: 2},", "want: 2},\n\t\t{in: 2, want: 4},", "got %d", "sum is %d"),
    ],
  ])("finds nothing in %s", async (_, edits) => {
    expect(await findings(edits)).toEqual([]);
  });
});

describe("@ts-expect-error", () => {
  const test = 'it("adds", () => {\n  sum(1, 2);\n});\n';
  const findings = findingsIn({ "sum.test.ts": test });

  it("takes @ts-expect-error for an assertion over a test's new line, and for a suppression over an old one", async () => {
    const over = (line) => ({ "sum.test.ts": swap(test, "sum(1, 2);", `// @ts-expect-error\n${line}`) });
    expect(await findings(over('sum("1");\nsum(1, 2);'))).toEqual([]);
    expect(await findings(over("sum(1, 2);"))).toMatchObject([{ kind: "suppression" }]);
  });
});
