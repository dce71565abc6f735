import parseDiff from "parse-diff";
import type { RunState } from "../core/state.ts";
import { obtain } from "./branch.ts";
import { isTaskRun } from "./lookup.ts";
import type { Place } from "./place.ts";
import type { RunResult } from "./result.ts";

export interface DiffLine {
  readonly kind: "hunk" | "normal" | "add" | "del";
  readonly oldLine?: number;
  readonly newLine?: number;
  readonly text: string;
  /** No test ran it. */
  readonly uncovered?: boolean;
}

export interface DiffFile {
  readonly path: string;
  readonly added: number;
  readonly removed: number;
  readonly lines: readonly DiffLine[];
  /** How many more lines there are than are shown. */
  readonly omitted: number;
}

export interface RunDiff {
  readonly files: readonly DiffFile[];
  /** Whether the gates measured the coverage of this very code. If not, no line is marked. */
  readonly measured: boolean;
}

const MAX_LINES_PER_FILE = 2000;
const MAX_LINES = 10_000;

/** The run's change against its base. */
export async function diffOf(place: Place, run: RunState, result: RunResult): Promise<RunDiff> {
  const { repository } = place;
  const { baseCommit, commit, iterations } = result;
  if (!isTaskRun(run) || !baseCommit || !commit) return { files: [], measured: false };
  const judged = iterations.at(-1);
  for (const needed of [baseCommit, commit, judged?.commit ?? commit]) await obtain(place, run, needed);
  // Delivery rewrites the commit but keeps its tree.
  const sameCode = judged && (await repository.treeOf(judged.commit)) === (await repository.treeOf(commit));
  const coverage = sameCode ? judged.coverage : null;

  let room = MAX_LINES;
  const files = parseDiff(await repository.diff(baseCommit, commit)).map((file): DiffFile => {
    const path = (file.deleted ? file.from : file.to) ?? "";
    const uncovered = new Set(coverage?.uncovered.find((entry) => entry.file === path)?.lines);
    const all = file.chunks.flatMap((chunk) => linesOf(chunk, uncovered));
    const lines = all.slice(0, Math.min(MAX_LINES_PER_FILE, room));
    room -= lines.length;
    return {
      path,
      added: file.additions,
      removed: file.deletions,
      lines,
      omitted: all.length - lines.length,
    };
  });
  return { files, measured: coverage !== null };
}

function linesOf({ content, changes }: parseDiff.Chunk, uncovered: ReadonlySet<number>): DiffLine[] {
  const code = changes.filter((change) => !change.content.startsWith("\\"));
  return [
    { kind: "hunk", text: content },
    ...code.map((change): DiffLine => {
      const text = change.content.slice(1);
      if (change.type === "normal") return { kind: "normal", oldLine: change.ln1, newLine: change.ln2, text };
      if (change.type === "del") return { kind: "del", oldLine: change.ln, text };
      return { kind: "add", newLine: change.ln, text, uncovered: uncovered.has(change.ln) };
    }),
  ];
}
