import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Git, gitFailure, nulTerminated } from "./git.ts";
import { isWithin } from "./paths.ts";

export interface TreeEntry {
  readonly mode: string;
  readonly id: string;
  readonly path: string;
}

export const MODE = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
  removed: "0",
} as const;

export async function listTree(git: Git, tree: string): Promise<TreeEntry[]> {
  const output = await git.outputAbout(
    [tree],
    ["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", tree],
  );
  const records = output.split("\0").slice(0, -1);
  return records.map((record) => {
    const tab = record.indexOf("\t");
    const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
    return { mode, id, path: record.slice(tab + 1) };
  });
}

export async function treeOf(git: Git, commit: string): Promise<string> {
  const args = ["rev-parse", "--verify", "--end-of-options", `${commit}^{tree}`];
  return (await git.outputAbout([commit], args)).trim();
}

export function writeBlob(git: Git, content: string | Buffer): Promise<string> {
  return git.line(["hash-object", "-w", "--stdin"], { input: content });
}

export async function editTree(
  git: Git,
  tree: string,
  files: Readonly<Record<string, string | Buffer | null>>,
): Promise<string> {
  const existing = new Map((await listTree(git, tree)).map((entry) => [entry.path, entry]));
  const entries: TreeEntry[] = [];
  for (const [path, content] of Object.entries(files)) {
    const old = existing.get(path);
    if (content !== null) {
      const mode = old?.mode === MODE.executable ? MODE.executable : MODE.file;
      entries.push({ mode, id: await writeBlob(git, content), path });
    } else if (old) {
      entries.push({ ...old, mode: MODE.removed });
    }
  }
  return withEntries(git, tree, entries);
}

export async function takePaths(
  git: Git,
  tree: string,
  source: string,
  paths: readonly string[],
): Promise<string> {
  const chosen = ({ path }: TreeEntry) => paths.some((taken) => isWithin(taken, path));
  const [before, after] = await Promise.all([listTree(git, tree), listTree(git, source)]);
  const removals = before.filter(chosen).map((entry) => ({ ...entry, mode: MODE.removed }));
  return withEntries(git, tree, [...removals, ...after.filter(chosen)]);
}

export async function setIndexEntries(
  git: Git,
  entries: readonly TreeEntry[],
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (entries.length === 0) return;
  const input = nulTerminated(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
  const result = await git.attempt(["update-index", "--add", "--replace", "-z", "--index-info"], {
    input,
    env,
  });
  // Git skips a path such as `../x` or `.git/x` with no more than a warning.
  if (result.exitCode !== 0 || result.stderr.includes("Ignoring path"))
    throw gitFailure("update-index", result);
}

async function withEntries(git: Git, tree: string, entries: readonly TreeEntry[]): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "greenbranch-index-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    await git.output(
      ["read-tree", "--no-sparse-checkout", "--no-recurse-submodules", "--end-of-options", tree],
      { env },
    );
    await setIndexEntries(git, entries, env);
    return await git.line(["write-tree"], { env });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export interface CommitRequest {
  readonly tree: string;
  readonly parents: readonly string[];
  readonly message: string;
  readonly at: number;
}

export async function commitTree(git: Git, { tree, parents, message, at }: CommitRequest): Promise<string> {
  const date = `@${Math.floor(at / 1000)} +0000`;
  const args = [
    "commit-tree",
    "--no-gpg-sign",
    ...parents.flatMap((parent) => ["-p", parent]),
    `${tree}^{tree}`,
  ];
  const input = `${message.replaceAll("\0", "").trimEnd()}\n`;
  const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  // An identity that git guesses from the host name would differ from one machine to the next.
  const asUser = await git.lineIfAny(["-c", "user.useConfigOnly=true", ...args], { input, env });
  return asUser ?? git.line(args, { input, env: { ...env, ...OUR_IDENTITY } });
}

const OUR_IDENTITY = {
  GIT_AUTHOR_NAME: "greenbranch",
  GIT_AUTHOR_EMAIL: "greenbranch@localhost",
  GIT_COMMITTER_NAME: "greenbranch",
  GIT_COMMITTER_EMAIL: "greenbranch@localhost",
};

export async function mergeCommits(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts: string[] }> {
  const result = await git.attempt([
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    "-z",
    ours,
    theirs,
  ]);
  const [tree, ...conflicts] = result.stdout.split("\0").filter(Boolean);
  if (tree === undefined) throw gitFailure("merge-tree", result);
  return { tree, conflicts };
}
