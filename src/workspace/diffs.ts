import type { Git } from "./git.ts";
import type { ChangedLine, FileChange, FileStat } from "./types.ts";

// Unlike `git diff`, this takes no colour, prefix or external program from the user's config.
const DIFF = ["diff-tree", "-r", "--find-renames"];

const STATUS: Readonly<Record<string, FileChange["status"]>> = { A: "added", D: "deleted", R: "renamed" };

/** A record of `--raw -z`: modes and ids, then a rename's old path or any other status, then the path. */
const LISTED = /:[\da-f ]+(?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0/g;

export function unifiedDiff(git: Git, from: string, to: string, exclude: readonly string[]): Promise<string> {
  const pathspecs = exclude.map((pattern) => `:(exclude)${pattern}`);
  return git.output([...DIFF, "-p", "--end-of-options", from, to, "--", ...pathspecs]);
}

export async function diffStat(git: Git, from: string, to: string): Promise<FileStat[]> {
  const output = await git.outputAbout(
    [from, to],
    [...DIFF, "--numstat", "-z", "--end-of-options", from, to],
  );
  return [...output.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g)].map(
    ([, added, removed, path = ""]) => ({
      path,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    }),
  );
}

/** Names come from git's NUL-separated list, which quotes nothing. Its patches follow in the same order. */
export async function fileChanges(git: Git, from: string, to: string): Promise<FileChange[]> {
  const output = await git.output([...DIFF, "--raw", "-z", "--unified=0", "--end-of-options", from, to]);
  // No name is empty, so two NULs end the list.
  const list = output.slice(0, output.indexOf("\0\0") + 1);
  const patches = output
    .slice(list.length + 1)
    .split(/(?:^|\n)diff --git /)
    .slice(1);
  const changes: FileChange[] = [];
  let next = 0;
  for (const [, oldPath, kind = "R", path = ""] of list.matchAll(LISTED)) {
    // A file that became a symlink, or the reverse, is shown as a removal and an addition.
    const own = patches.slice(next, (next += kind === "T" ? 2 : 1)).join("\n");
    changes.push({
      status: STATUS[kind] ?? "modified",
      path,
      oldPath: oldPath ?? path,
      ...changedLines(own),
    });
  }
  return changes;
}

function changedLines(patch: string): Pick<FileChange, "binary" | "added" | "removed"> {
  const added: ChangedLine[] = [];
  const removed: ChangedLine[] = [];
  let binary = false;
  let hunk: { oldLine: number; newLine: number } | undefined;
  for (const line of patch.split("\n")) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const text = line.slice(1).replace(/\r$/, "");
    if (header) hunk = { oldLine: Number(header[1]), newLine: Number(header[2]) };
    else if (line.startsWith("index ")) hunk = undefined;
    else if (!hunk) binary ||= line.startsWith("Binary files ");
    else if (line.startsWith("+")) added.push({ line: hunk.newLine++, text });
    else if (line.startsWith("-")) removed.push({ line: hunk.oldLine++, text });
  }
  return { binary, added, removed };
}
