import { blocksOf, sumOf, type Parser } from "../parser.ts";
import { thrownError } from "../stack.ts";

export const mocha: Parser = {
  command: /\bmocha\b/,
  parse(lines, locate) {
    const failures = blocksOf(lines, /^ {2}\d+ failing$/, /^ {2}\d+ passing/)
      .flatMap(({ body }) => blocksOf(body, /^ {2}\d+\) (.+)$/))
      .map(({ head: [title = ""], body }) => {
        // The title takes a line for each enclosing suite, and ends with a colon.
        const block = [title, ...body];
        const titleLines = block.findIndex((line) => line.endsWith(":")) + 1 || 1;
        const names = block.slice(0, titleLines).map((line) => line.trim());
        const rest = block.slice(titleLines);
        const timedOutIn = /^ +Error: Timeout of .* \((\/.+)\)$/.exec(rest[0] ?? "")?.[1];
        // A timeout has no stack, so any that follows is another tool's.
        const error = thrownError(timedOutIn ? rest.slice(0, 1) : rest, locate, timedOutIn);
        return { ...error, test: names.join(" > ").replace(/:$/, "") };
      });
    const crashes = blocksOf(lines, /^ Exception during run: (.+)$/).map(({ head: [error = ""], body }) => ({
      ...thrownError([error, ...body], locate),
      test: "Loading the tests",
    }));
    return [...failures, ...crashes];
  },
  countTests: (lines) => sumOf(lines, /^ {2}\d+ (?:passing \(|failing$)/, /^ {2}(\d{1,9})/g),
};
