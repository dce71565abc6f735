import type { Change } from "./change.ts";
import { needsTests } from "./line-coverage/source-files.ts";
import type { Finding, GateResult } from "./verdict.ts";

/** Several runners exit 0 when they find no test. That passes only for a change without code, on a base without tests. */
export function requireTests(
  result: GateResult,
  onBase: GateResult | undefined,
  change?: Change,
): GateResult {
  if (!result.passed || result.testCount !== 0) return result;
  const withoutCode = change?.files.length && !change.files.some(({ path }) => needsTests(path));
  if (withoutCode && !onBase?.testCount) return result;
  return { ...result, passed: false, class: "tactical", note: "No test ran." };
}

export function fewerTests(result: GateResult, onBase: GateResult | undefined): Finding[] {
  const before = onBase?.testCount ?? 0;
  // A failed run may have stopped before its last test.
  if (!result.passed || (result.testCount ?? 0) >= before) return [];
  const now = result.testCount === undefined ? "reports no tests" : `runs ${result.testCount}`;
  const message = `The ${result.name} gate ran ${before} tests on the base, and now ${now}.`;
  return [{ id: `fewer-tests:${result.name}`, kind: "fewer-tests", file: null, line: null, message }];
}
