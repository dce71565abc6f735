import { blocksOf, PASSED_OR_FAILED, sumOf, type Parser } from "../parser.ts";
import { pathReadings, thrownError } from "../stack.ts";

const SUITE = /^(?:FAIL| FAIL ) (.+?)(?: \([\d.]+ m?s[^()]*\))?$/;
const END_OF_SUITE = /^(?: ?PASS |Test Suites: )/;

export const jest: Parser = {
  command: /\b(?:jest|react-scripts test)\b/,
  parse: (lines, locate) =>
    blocksOf(withoutRecap(lines), SUITE, END_OF_SUITE).flatMap(({ head: [suite = ""], body }) =>
      blocksOf(body, /^ {2}● (.+)$/)
        .filter(({ head: [test] }) => test !== "Console")
        .map(({ head: [test], body: failure }) => {
          // A file that does not parse gets a page of general advice before its error.
          const details = failure.findIndex((line) => line.trim() === "Details:");
          const file = locate(...pathReadings(suite));
          const error = thrownError(failure.slice(details + 1), locate);
          return { ...error, file: error.file ?? file, test };
        }),
    ),
  countTests: (lines) => sumOf(lines, /^(?:Tests: +\d|No tests found)/, PASSED_OR_FAILED),
};

/** A long run lists every failure a second time at its end. */
function withoutRecap(lines: readonly string[]): string[] {
  let inRecap = false;
  return lines.filter((line) => {
    inRecap = line === "Summary of all failing tests" || (inRecap && !line.startsWith("Test Suites: "));
    return !inRecap;
  });
}
