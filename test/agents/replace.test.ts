import * as fc from "fast-check";
import { expect, test } from "vitest";
import { replaceOnce } from "../../src/agents/tools/replace.ts";

test.each([
  ["takes patterns literally", "a.*b", ".*", "$1$&", "a$1$&b"],
  ["prefers an exact match to loose ones", "a  b\na b\n", "a b", "c", "a  b\nc\n"],
  ["keeps mixed endings elsewhere", "a\r\nb\nc\r\nd\r\n", "c\nd", "C\nD", "a\r\nb\nC\r\nD\r\n"],
  ["takes a whole CRLF at either edge", "a\r\nb\r\nc", "\nb\n", "-", "a-c"],
  ["ignores trailing spaces", "a  \nb\nc\n", "a\nb\n", "x\n", "x\nc\n"],
  ["deletes whole lines", "a\r\n\tb \r\nc\r\n", "  b\n", "", "a\r\nc\r\n"],
  [
    "shifts the new text by the drift",
    "class A:\n    def f():\n        pass\n",
    "def f():\n    pass",
    "def f():\n    if x:\n        pass",
    "class A:\n    def f():\n        if x:\n            pass\n",
  ],
  [
    "maps spaces to the file's tabs",
    "\tif (a) {\n\t\tb();\n",
    "  if (a) {\n    b();",
    "  if (c) {\n    d();",
    "\tif (c) {\n\t\td();\n",
  ],
])("%s", (_, text, oldText, newText, expected) => {
  expect(replaceOnce(text, oldText, newText).text).toBe(expected);
});

test.each([
  ["two matches", "x\ny\nx\n", "x", "z", "several places (at lines 1, 3)"],
  ["overlapping matches", "aaa", "aa", "b", "several places"],
  ["two loose matches", " a  b\n\ta   b\n", "a b", "z", "several places"],
  ["a different text", "one\ntwo\n", "one\nthree", "z", "first line is at line 1"],
  ["blank lines alone", "a\n\nb", "  \n", "z", "not found"],
  [
    "nesting that the old text flattened",
    "if a:\n    b\n",
    "if a:\nb",
    "if c:\nd",
    "how new_text should be indented",
  ],
  [
    "a depth that would mix tabs and spaces",
    "\ta\n\tb\n",
    "  a\n  b",
    "  a\n    b",
    "how new_text should be indented",
  ],
  [
    "a new depth when the file's steps differ",
    "a\n    b\n",
    "a\n  b",
    "a\n  b\n    c",
    "how new_text should be indented",
  ],
])("refuses %s", (_, text, oldText, newText, message) => {
  expect(() => replaceOnce(text, oldText, newText)).toThrow(message);
});

test("changes nothing outside the match, whatever the line endings", async () => {
  const surroundings = fc.string({ unit: fc.constantFrom("a", " ", "\n", "\r\n", "é", "😀", "$") });
  await fc.assert(
    fc.property(surroundings, surroundings, fc.constantFrom("\n", "\r\n"), (before, after, ending) => {
      const { text } = replaceOnce(`${before}X${ending}Y${after}`, "X\nY", "P\nQ\nR");
      expect(text).toBe(`${before}P${ending}Q${ending}R${after}`);
    }),
    { seed: 1 },
  );
});
