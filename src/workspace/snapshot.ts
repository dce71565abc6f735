import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { link, lstat, readFile, readlink, rm } from "node:fs/promises";
import { join } from "node:path";
import { SetupError } from "../core/errors.ts";
import { nulTerminated } from "./git.ts";
import { neverCommitted } from "./ignored.ts";
import { ifPresent, remove } from "./paths.ts";
import type { Redactor } from "./redactor.ts";
import { MODE, setIndexEntries, type TreeEntry, writeBlob } from "./trees.ts";
import type { WorkTree } from "./work-tree.ts";

const MAX_NEW_FILES = 10_000;
const MAX_CHANGED_MB = 100;

/** The checkout is left untouched, so a snapshot works again once the excess is deleted or ignored. */
export class SnapshotTooLargeError extends SetupError {
  override name = "SnapshotTooLargeError";
}

interface Changes {
  readonly written: string[];
  readonly deleted: string[];
}

/** `ignored` holds patterns that apply on top of the project's own. */
export async function presentFiles(tree: WorkTree, ignored: readonly string[]): Promise<string[]> {
  const { written, deleted } = await findChanges(tree, ignored);
  const gone = new Set(deleted);
  const kept = [...tree.entries.values()].filter(
    ({ mode, path }) => mode !== MODE.submodule && !gone.has(path),
  );
  return [...new Set([...kept.map(({ path }) => path), ...written])].sort();
}

/** Whether a snapshot would take the file that is at this path. */
export async function isKept(tree: WorkTree, ignored: readonly string[], path: string): Promise<boolean> {
  return tree.entries.has(path) || (await newFiles(tree, ignored)).includes(path);
}

/** Stores the changes to `wanted` paths and returns the tree with them. Undefined if there are none. */
export async function snapshot(
  tree: WorkTree,
  ignored: readonly string[],
  redactor: Redactor,
  wanted: (path: string) => boolean = () => true,
): Promise<string | undefined> {
  const changes = await findChanges(tree, ignored);
  const removals = changes.deleted.filter(wanted);
  const files = new Map<string, Stats>();
  for (const path of changes.written.filter(wanted)) {
    const stats = await ifPresent(lstat(join(tree.root, path)));
    if (stats && (await isStorable(tree.root, path, stats, redactor))) files.set(path, stats);
    else removals.push(path);
  }
  if (files.size + removals.length === 0) return undefined;
  refuseIfTooLarge(tree, files);

  const plain: string[] = [];
  const redacted: TreeEntry[] = [];
  for (const [path, stats] of files) {
    const content =
      stats.isFile() && redactor.longest > 0 && redactor.redactBytes(await readFile(join(tree.root, path)));
    const mode = stats.mode & 0o100 ? MODE.executable : MODE.file;
    if (content) redacted.push({ mode, id: await writeBlob(tree.git, content), path });
    else plain.push(path);
  }

  // The index must go on describing the files as we wrote them, for the next reset to notice every change.
  // A link keeps its timestamp, by which git knows the entries too recent to trust.
  const env = { GIT_INDEX_FILE: `${tree.indexFile}-${randomUUID()}` };
  const update = async (flags: string[], paths: readonly string[]) => {
    if (paths.length === 0) return;
    await tree.git.output(["update-index", ...flags, "-z", "--stdin"], { input: nulTerminated(paths), env });
  };
  await link(tree.indexFile, env.GIT_INDEX_FILE);
  try {
    await update(["--force-remove"], removals);
    await update(["--add", "--remove", "--replace"], plain);
    await setIndexEntries(tree.git, redacted, env);
    return await tree.git.line(["write-tree"], { env });
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

async function findChanges(tree: WorkTree, ignored: readonly string[]): Promise<Changes> {
  const [added, edited] = await Promise.all([
    newFiles(tree, ignored),
    tree.git.output(["diff-files", "--name-status", "-z", "--ignore-submodules=all"]),
  ]);
  const changes: Changes = { written: added, deleted: [] };
  for (const [, status, path = ""] of edited.matchAll(/([A-Z])\0([^\0]+)\0/g)) {
    changes[status === "D" ? "deleted" : "written"].push(path);
  }
  return changes;
}

async function newFiles(tree: WorkTree, ignored: readonly string[]): Promise<string[]> {
  const excludes = [...neverCommitted(tree.entries.keys()), ...ignored].map(
    (pattern) => `--exclude=${pattern}`,
  );
  const paths = await tree.git.fields(["ls-files", "-z", "--others", "--exclude-standard", ...excludes]);
  const repositories = paths.filter((path) => path.endsWith("/"));
  if (repositories.length === 0) return paths;
  // Git would record a repository that a scaffolding tool has made as a link, and lose its files.
  await Promise.all(repositories.map((path) => remove(join(tree.root, path, ".git"))));
  return newFiles(tree, ignored);
}

/** A secret in a name or a symlink cannot be replaced, so that file is left out. */
async function isStorable(root: string, path: string, stats: Stats, redactor: Redactor): Promise<boolean> {
  if (!stats.isFile() && !stats.isSymbolicLink()) return false;
  const names = stats.isFile() ? path : `${path}\n${await readlink(join(root, path))}`;
  return redactor.redact(names) === names;
}

function refuseIfTooLarge(tree: WorkTree, files: ReadonlyMap<string, Stats>): void {
  const advice = "Delete what is generated, or list it in .gitignore.";
  const added = [...files.keys()].filter((path) => !tree.entries.has(path));
  if (added.length > MAX_NEW_FILES) {
    throw new SnapshotTooLargeError(
      `The change adds ${added.length} files, such as ${added[added.length >> 1]}, and the limit is ${MAX_NEW_FILES}. ${advice}`,
    );
  }
  const bySize = [...files].sort(([, a], [, b]) => b.size - a.size);
  const megabytes = bySize.reduce((sum, [, { size }]) => sum + size, 0) / 2 ** 20;
  if (megabytes > MAX_CHANGED_MB) {
    throw new SnapshotTooLargeError(
      `The changed files come to ${Math.ceil(megabytes)} MB, the largest being ${bySize[0]?.[0]}, and the limit is ${MAX_CHANGED_MB} MB. ${advice}`,
    );
  }
}
