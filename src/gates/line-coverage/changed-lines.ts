import { posix } from "node:path";
import type { FileChange } from "../../workspace/types.ts";
import { LIMITS } from "../results.ts";
import type { Coverage } from "../verdict.ts";
import { codeLines } from "./code-lines.ts";
import type { LineCoverage } from "./formats.ts";
import { isTest, languageOf, needsTests } from "./source-files.ts";

export interface ChangedLinesRequest {
  readonly report: LineCoverage;
  readonly changes: readonly FileChange[];
  readonly directory: string;
  readonly min: number;
  readonly readFile: (path: string) => Promise<string | undefined>;
}

export async function coverageOfChange(request: ChangedLinesRequest): Promise<Coverage> {
  const { report, changes, directory, min } = request;
  const measuredLanguages = new Set([...report.keys()].map(languageOf));
  let total = 0;
  let missed = 0;
  const uncovered = [];

  for (const { path, added } of changes) {
    const local = posix.relative(directory, path);
    const measured = report.get(path);
    // Tools leave out a file that no test loads.
    const unloaded = !local.startsWith("../") && needsTests(local) && measuredLanguages.has(languageOf(path));
    if (added.length === 0 || isTest(local) || !(measured || unloaded)) continue;

    // V8 reports comments and types as lines too, and they would pad the figure.
    const code = codeLines(path, (await request.readFile(path)) ?? "");
    const executable = added
      .map(({ line }) => line)
      .filter((line) => code.has(line) && (measured?.has(line) ?? true));
    const lines = executable.filter((line) => !measured?.get(line));
    total += executable.length;
    missed += lines.length;
    if (lines.length > 0) uncovered.push({ file: path, lines });
  }

  return {
    // Rounded down, so that the figure shown never meets a minimum that the change misses.
    changedLines: total === 0 ? 100 : Math.floor(((total - missed) * 10_000) / total) / 100,
    min,
    uncovered: uncovered
      .sort((a, b) => b.lines.length - a.lines.length)
      .slice(0, LIMITS.files)
      .map(({ file, lines }) => ({ file, lines: lines.slice(0, LIMITS.lines) })),
  };
}
