import type { Diagnostic } from "../verdict.ts";
import type { Locate } from "./paths.ts";

/** A diagnostic with what its tool said beside it. */
export interface Reported extends Diagnostic {
  /** The name of the test that failed. */
  readonly test?: string;
  readonly fixable?: boolean;
  /** The tool does not say whether this failed the run. */
  readonly warning?: boolean;
}

/** Reads one tool's lines out of an output that other tools may share. */
export interface Parser {
  /** Matches a command that runs the tool. */
  readonly command: RegExp;
  parse(lines: readonly string[], locate: Locate): Reported[];
  /** How many tests passed or failed, if the tool's summary is there. */
  countTests?(lines: readonly string[]): number | undefined;
}

export interface Block {
  /** The groups that the opening line captured. */
  readonly head: readonly (string | undefined)[];
  readonly body: string[];
}

/** Each line that matches `start`, with the lines after it up to the next start or `end`. */
export function blocksOf(lines: readonly string[], start: RegExp, end?: RegExp): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  for (const line of lines) {
    const match = start.exec(line);
    if (match) blocks.push((open = { head: match.slice(1), body: [] }));
    else if (end?.test(line)) open = undefined;
    else open?.body.push(line);
  }
  return blocks;
}

/** The captured groups of every line that matches. */
export function capturesOf(lines: readonly string[], pattern: RegExp): (string | undefined)[][] {
  return lines.flatMap((line) => {
    const match = pattern.exec(line);
    return match ? [match.slice(1)] : [];
  });
}

/** Adds up what `count` captures on the summary lines. Undefined without a summary. */
export function sumOf(lines: readonly string[], summary: RegExp, count: RegExp): number | undefined {
  const summaries = lines.filter((line) => summary.test(line));
  if (summaries.length === 0) return undefined;
  return summaries
    .flatMap((line) => [...line.matchAll(count)])
    .reduce((total, match) => total + Number(match[1]), 0);
}

export const PASSED_OR_FAILED = /\b(\d{1,9}) (?:passed|failed)/g;

export function lineNumber(text: string | undefined): number | null {
  const line = Number(text);
  return Number.isSafeInteger(line) && line > 0 ? line : null;
}
