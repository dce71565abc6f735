import type { Reported } from "./parser.ts";
import type { Layout } from "./paths.ts";
import { linesOf, sectionsOf } from "./sections.ts";
import { biome } from "./tools/biome.ts";
import { cargo } from "./tools/cargo.ts";
import { eslint } from "./tools/eslint.ts";
import { black, oxfmt, prettier, rustfmt } from "./tools/formatters.ts";
import { go } from "./tools/go.ts";
import { jest } from "./tools/jest.ts";
import { mocha } from "./tools/mocha.ts";
import { mypy } from "./tools/mypy.ts";
import { nodeTest } from "./tools/node-test.ts";
import { oxlint } from "./tools/oxlint.ts";
import { pytest } from "./tools/pytest.ts";
import { ruff } from "./tools/ruff.ts";
import { tsc } from "./tools/tsc.ts";
import { vitest } from "./tools/vitest.ts";

const FORMATTERS = [prettier, oxfmt, black, rustfmt];
const CHECKERS = [eslint, biome, oxlint, tsc, ruff, mypy];
const PARSERS = [...FORMATTERS, ...CHECKERS, jest, vitest, nodeTest, mocha, pytest, cargo, go];

export interface Problem extends Reported {
  /** Matches a command that runs the tool which reported it. */
  readonly command: RegExp;
}

/** What a command's output says. Nothing in it depends on where the checkout lies. */
export interface Reading {
  readonly lines: readonly string[];
  readonly problems: readonly Problem[];
  readonly testCount: number | undefined;
}

/** Every parser reads every output, because a script's name does not tell which tools it runs. */
export function readOutput(output: string, layout: Layout): Reading {
  const lines = linesOf(output);
  const problems = new Map<string, Problem>();
  let testCount: number | undefined;

  for (const section of sectionsOf(lines)) {
    const locate = layout.locator(section.directory);
    for (const parser of PARSERS) {
      const repeats = new Map<string, number>();
      for (const reported of parser.parse(section.lines, locate)) {
        const message = layout.relativize(reported.message);
        const test = reported.test === undefined ? undefined : layout.relativize(reported.test);
        const key = JSON.stringify([reported.file, reported.line, reported.code, test, message]);
        // Packages that share a file each report it, but one tool may rightly say the same of one line twice.
        const repeat = (repeats.get(key) ?? 0) + 1;
        repeats.set(key, repeat);
        problems.set(`${repeat}${key}`, { ...reported, message, test, command: parser.command });
      }
      const count = parser.countTests?.(section.lines);
      if (count !== undefined) testCount = (testCount ?? 0) + count;
    }
  }
  return { lines: lines.map((line) => layout.relativize(line)), problems: [...problems.values()], testCount };
}
