import { blocksOf, capturesOf, lineNumber, type Parser } from "../parser.ts";

const HEADER = /^(\S.*?)(?::(\d+):\d+)? ([a-z][\w/]*) {1,2}(FIXABLE {1,2})?━/;
const MESSAGE = /^ {2}([×✖!⚠iℹ]) (.*)$/;

export const biome: Parser = {
  command: /\bbiome\b/,
  parse(lines, locate) {
    const warningsFail = lines.some((line) => line.includes("Some warnings were emitted"));
    const failing = warningsFail ? "×✖!⚠" : "×✖";
    return blocksOf(lines, HEADER, /^\S/).flatMap(({ head: [path, line, code = null, fixable], body }) => {
      const [mark, message = ""] = capturesOf(body, MESSAGE)[0] ?? [];
      if (mark === undefined || !failing.includes(mark)) return [];
      // This only repeats a parse error, and would make it look like a matter of style.
      if (message.startsWith("Code formatting aborted")) return [];
      return [{ file: locate(path), line: lineNumber(line), code, message, fixable: fixable !== undefined }];
    });
  },
};
