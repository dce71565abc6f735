import type { Token } from "./tokens.ts";

/** What the checks need to know of a test file, in any language. */
export interface Outline {
  readonly tests: TestCase[];
  /** Assertions, and the table rows and variables that hold their expected values. */
  readonly assertions: (readonly Token[])[];
  readonly skips: Skip[];
}

export interface TestCase {
  readonly name: string;
  readonly line: number;
  readonly body: readonly Token[];
}

interface Skip {
  /** Such as `skip`, `only` or `ignore`. */
  readonly how: string;
  readonly line: number;
  /** The test or suite that it applies to. */
  readonly subject?: Pick<TestCase, "name" | "body">;
  /** A new test or file may rightly carry it, as with `#[should_panic]` or a skip on one platform. */
  readonly onlyIfExisting?: boolean;
}

export function emptyOutline(): Outline {
  return { tests: [], assertions: [], skips: [] };
}

export const EXPECTED_NAME = /^(expected|want)/i;
