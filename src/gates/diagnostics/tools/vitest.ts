import { blocksOf, PASSED_OR_FAILED, sumOf, type Parser, type Reported } from "../parser.ts";
import type { Locate } from "../paths.ts";
import { pathReadings, thrownError } from "../stack.ts";

const RULE = /^⎯/;
const FAILURE = /^ FAIL {2}(.+)$/;
const UNHANDLED = /^⎯+ (?:Unhandled Rejection|Unhandled Error|Uncaught Exception|Startup Error) ⎯/;

export const vitest: Parser = {
  command: /\bvitest\b/,
  parse: (lines, locate) => [
    ...blocksOf(lines, /^⎯+ Failed (?:Tests|Suites) /, /^(?:⎯+ Unhandled| Test Files )/).flatMap(({ body }) =>
      failures(body, locate),
    ),
    ...blocksOf(lines, UNHANDLED, RULE).map(({ body }) => ({
      ...thrownError(body, locate),
      test: "Outside any test",
    })),
  ],
  countTests: (lines) =>
    sumOf(lines, /^(?: +Tests {2}(?:\d|no tests)|No test files found)/, PASSED_OR_FAILED),
};

function failures(lines: readonly string[], locate: Locate): Reported[] {
  // Tests that fail with the same error are listed together above it.
  let error: Reported | undefined;
  return blocksOf(lines, FAILURE, RULE)
    .reverse()
    .map(({ head: [title = ""], body }) => {
      if (body.length > 0 || !error) error = thrownError(body, locate);
      const [suite = "", ...names] = title.split(" > ");
      const file = locate(...pathReadings(suite.split(" [ ")[0] ?? ""));
      return { ...error, file: error.file ?? file, test: names.join(" > ") || (file ?? suite) };
    })
    .reverse();
}
