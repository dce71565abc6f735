import { capturesOf, lineNumber, type Parser } from "../parser.ts";

const ERROR = /^(\S.*?\.pyi?)(?::(\d+))?(?::\d+){0,3}: error: (.*?)(?: {2}\[([a-z-]+)\])?$/;

export const mypy: Parser = {
  command: /\bmypy\b/,
  parse: (lines, locate) =>
    capturesOf(lines, ERROR).map(([path, line, message = "", code = null]) => {
      return { file: locate(path), line: lineNumber(line), code, message };
    }),
};
