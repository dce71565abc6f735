import { blocksOf, capturesOf, lineNumber, sumOf, type Parser, type Reported } from "../parser.ts";
import type { Locate } from "../paths.ts";
import { thrownError } from "../stack.ts";

const TODO = / # TODO\b/i;
const DURATION = / \([\d.]+ms\)$/;
/** All that the runner says when a test file's process fails. The cause is in what the file printed. */
const CRASHED = /^'?test failed'?$/;

export const nodeTest: Parser = {
  command: /\b(?:node|tsx)\b.*--test\b/,
  parse(lines, locate) {
    const causes = crashCauses(lines, locate);
    return [...tapFailures(lines, locate), ...specFailures(lines, locate)].map((failure) => {
      const cause = CRASHED.test(failure.message) ? causes.get(failure.file) : undefined;
      return cause ? { ...failure, ...cause, ...(cause.file === null && { file: failure.file }) } : failure;
    });
  },
  countTests: (lines) => sumOf(lines, /^[#ℹ] (?:pass|fail|cancelled) \d+$/, /(\d{1,9})$/g),
};

function specFailures(lines: readonly string[], locate: Locate): Reported[] {
  return blocksOf(lines, /^✖ failing tests:$/, /^ℹ tests /)
    .flatMap(({ body }) => blocksOf(body, /^test at (.+?):(\d+):\d+$/, /^[^\s✖⚠]/))
    .flatMap(({ head: [path, line], body: [title = "", ...error] }) => {
      if (!title.startsWith("✖") || TODO.test(title)) return [];
      const test = title.slice(2).replace(DURATION, "");
      const own = CRASHED.test(error[0]?.trim() ?? "") ? error.slice(0, 1) : error;
      return [{ ...placed(thrownError(own, locate), locate(path), line), test }];
    });
}

function tapFailures(lines: readonly string[], locate: Locate): Reported[] {
  return blocksOf(lines, /^( *)not ok \d+ (?:- )?(.*)$/, /^ *(?:\.\.\.$|ok \d|# |1\.\.\d)/).flatMap(
    ({ head: [indent = "", test = ""], body }) => {
      const fields = tapFields(body.map((line) => line.slice(indent.length + 2)));
      const field = (name: string) => fields.get(name)?.[0];
      if (TODO.test(test) || field("failureType") === "subtestsFailed") return [];
      const frames = (fields.get("stack") ?? []).map((frame) => `at ${frame.trim()}`);
      const error = thrownError([...(fields.get("error") ?? []), ...frames], locate);
      const [, path, line] = /^(.+?):(\d+):\d+$/.exec(field("location") ?? "") ?? [];
      const code = field("code") === "ERR_TEST_FAILURE" ? (field("name") ?? field("code")) : field("code");
      return [{ ...placed(error, locate(path), line), code: code ?? null, test }];
    },
  );
}

/** The block looks like YAML, but Node writes it with `inspect`, which YAML parsers refuse. */
function tapFields(body: readonly string[]): Map<string | undefined, string[]> {
  return new Map(
    blocksOf(body, /^(\w+): ?(.*)$/).map(({ head: [name, value = ""], body: more }) => [
      name,
      value.startsWith("|") ? more : [value.replace(/^(['"`])(.*)\1$/, "$2")],
    ]),
  );
}

/** Where the test is declared stands in for a stack that never enters the project. */
function placed(error: Reported, file: string | null, line: string | undefined): Reported {
  return error.file === null ? { ...error, file, line: lineNumber(line) } : error;
}

/** The uncaught error that each test file printed just before the runner named it. */
function crashCauses(lines: readonly string[], locate: Locate): Map<string | null, Reported> {
  const printed = lines.map((line) => line.replace(/^# /, ""));
  const causes = new Map<string | null, Reported>();
  for (const { head, body } of blocksOf(printed, /^(\w*Error\b.*)$/)) {
    const [path] = capturesOf(body, /^(?:✖|Subtest:) (.+)$/)[0] ?? [];
    const end = body.findIndex((line) => line.startsWith("Node.js v"));
    if (path === undefined || end === -1) continue;
    causes.set(
      locate(path.replace(DURATION, "")),
      thrownError([head[0] ?? "", ...body.slice(0, end)], locate),
    );
  }
  return causes;
}
