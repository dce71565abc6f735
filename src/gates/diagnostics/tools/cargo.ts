import {
  blocksOf,
  capturesOf,
  lineNumber,
  PASSED_OR_FAILED,
  sumOf,
  type Parser,
  type Reported,
} from "../parser.ts";
import type { Locate } from "../paths.ts";

const PLACE = /^ *--> (.+?\.(?:rs|toml)):(\d+):\d+$/;
const LINT = /^ *= (?:help|note): .*?#\[(?:allow|deny)\(([\w:]+)\)\]/;
const LABEL = /^ *\| [ |_-]*\^+ (.+)$/;
const PANIC = /^thread '.* panicked at (.+?):(\d+):\d+:$/;

export const cargo: Parser = {
  command: /\bcargo\b/,
  parse: (lines, locate) => [...compilerErrors(lines, locate), ...failedTests(lines, locate)],
  countTests: (lines) => sumOf(lines, /^test result: /, PASSED_OR_FAILED),
};

function compilerErrors(lines: readonly string[], locate: Locate): Reported[] {
  const errors = blocksOf(lines, /^error(?:\[(E\d+)\])?: (.*)$/, /^(?:warning|$)/);
  // The compiler names a lint only the first time that it fires, and clippy links to it every time.
  return errors.flatMap(({ head: [number, title], body }) =>
    capturesOf(body.slice(0, 1), PLACE).map(([path, line]) => {
      const clippy = capturesOf(body, /rust-clippy\/\S+#(\w+)$/)[0]?.[0];
      return {
        file: locate(path),
        line: lineNumber(line),
        code: number ?? (clippy ? `clippy::${clippy}` : (capturesOf(body, LINT)[0]?.[0] ?? null)),
        message: [title, ...(capturesOf(body, LABEL)[0] ?? [])].join(": "),
      };
    }),
  );
}

function failedTests(lines: readonly string[], locate: Locate): Reported[] {
  return blocksOf(lines, /^---- (.+) stdout ----$/, /^failures:$/).map(({ head: [test], body }) => {
    const panic = blocksOf(body, PANIC, /^(?:stack backtrace:|note: )/)[0];
    const [path, line] = panic?.head ?? [];
    const message = (panic?.body ?? body).join("\n").trim();
    return { file: locate(path), line: lineNumber(line), code: null, message, test };
  });
}
