import { blocksOf, lineNumber, type Parser } from "../parser.ts";

const ERROR = /^(?:(\S.*?)(?:\((\d+),\d+\):|:(\d+):\d+ -) )?error (TS\d+): (.*)$/;
const NOT_ELABORATION = /^(?! {2})/;

export const tsc: Parser = {
  command: /\b(?:tsc|tsgo)\b/,
  parse: (lines, locate) =>
    blocksOf(lines, ERROR, NOT_ELABORATION).map(
      ({ head: [path, plain, pretty, code = null, message], body }) => ({
        file: locate(path),
        line: lineNumber(plain ?? pretty),
        code,
        message: [message, ...body.map((line) => line.trim())].join("\n"),
      }),
    ),
};
