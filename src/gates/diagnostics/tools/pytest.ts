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

const BANNER = /^=+ /;
const FRAME = /^(?:E +File "(.+)", line (\d+)|(\S.*?\.py):(\d+):(?: in \S+| (\w+))?)$/;
const EXCEPTION = /^([\w.]*(?:Error|Exception))\b/;
const SUMMARY = /^(?:=+ )?(?:no tests ran|\d+ [a-z]+(?:, \d+ [a-z]+)*) in [\d.]+s/;

export const pytest: Parser = {
  command: /\bpytest\b/,
  parse(lines, locate) {
    const traced = blocksOf(lines, /^=+ (?:FAILURES|ERRORS) =+$/, BANNER)
      .flatMap(({ body }) => blocksOf(body, /^_+ (?!_ )(.+) _+$/, /^-+ Captured /))
      .map(({ head: [test], body }) => ({ ...traceback(body, locate), test }));
    return traced.length > 0 ? traced : listed(lines, locate);
  },
  countTests: (lines) => sumOf(lines, SUMMARY, PASSED_OR_FAILED),
};

function traceback(body: readonly string[], locate: Locate): Reported {
  const frames = capturesOf(body, FRAME);
  const innermost = frames
    .map(([quoted, quotedLine, path, line]) => ({
      file: locate(quoted ?? path),
      line: lineNumber(quotedLine ?? line),
    }))
    .findLast(({ file }) => file !== null);
  const error = capturesOf(body, /^E +(\S.*)$/).map(([text = ""]) => text);
  return {
    file: null,
    line: null,
    ...innermost,
    code: frames.at(-1)?.[4] ?? capturesOf(error, EXCEPTION).at(-1)?.[0] ?? null,
    message: (error.length > 0 ? error : body).join("\n").trim(),
  };
}

/** Without tracebacks there is only the closing list. */
function listed(lines: readonly string[], locate: Locate): Reported[] {
  return blocksOf(lines, /^=+ short test summary info/, BANNER)
    .flatMap(({ body }) => capturesOf(body, /^(?:FAILED|ERROR) (.+)$/))
    .map(([entry = ""]) => {
      const [id = "", ...reason] = entry.split(" - ");
      const [path, ...names] = id.split("::");
      const message = reason.join(" - ");
      const code = EXCEPTION.exec(message)?.[1] ?? null;
      return { file: locate(path), line: null, code, message, test: names.join(".") || id };
    });
}
