import { appendFile, mkdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SetupError } from "../core/errors.ts";
import {
  defaultBranch,
  deleteBranch,
  freeBranchName,
  listBranches,
  moveBranch,
  resolveCommit,
} from "./branches.ts";
import { diffStat, fileChanges, unifiedDiff } from "./diffs.ts";
import { Git, gitFailure } from "./git.ts";
import { hasCode, ifPresent } from "./paths.ts";
import { dropKept, fetchCommit, keep, keptRuns } from "./pins.ts";
import { pushBranch } from "./remotes.ts";
import { filesHolding } from "./search.ts";
import { commitTree, editTree, listTree, mergeCommits, MODE, takePaths, treeOf } from "./trees.ts";
import type { Repository } from "./types.ts";

/** The repository that holds `cwd`. */
export async function openRepository(cwd: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  const { root, commonDirectory } = await locate(cwd, env);
  const git = new Git(root, env);
  return {
    root,
    commonDirectory,
    resolve: (revision) => resolveCommit(git, revision),
    defaultBranch: () => defaultBranch(git),
    mergeBase: (a, b) => git.lineIfAny(["merge-base", "--end-of-options", a, b]),
    isAncestor: (a, b) => isAncestor(git, a, b),
    treeOf: (commit) => treeOf(git, commit),
    listFiles: async (commit) =>
      (await listTree(git, commit)).filter(({ mode }) => mode !== MODE.submodule).map(({ path }) => path),
    readFile: async (commit, path) => (await readBlob(git, commit, path))?.toString(),
    readBytes: (commit, path) => readBlob(git, commit, path),
    filesHolding: (commit, texts) => filesHolding(git, commit, texts),
    changes: (from, to) => fileChanges(git, from, to),
    diff: (from, to, options) => unifiedDiff(git, from, to, options?.exclude ?? []),
    diffStat: async (from, to) => ({ files: await diffStat(git, from, to) }),
    uncommittedPaths: () => uncommittedPaths(git),
    emptyTree: () => git.line(["mktree"]),
    editTree: (tree, files) => editTree(git, tree, files),
    takePaths: (tree, source, paths) => takePaths(git, tree, source, paths),
    commit: (request) => commitTree(git, request),
    merge: (ours, theirs) => mergeCommits(git, ours, theirs),
    moveBranch: (name, move) => moveBranch(git, name, move),
    freeBranchName: (name, alsoTaken = []) => freeBranchName(git, name, alsoTaken),
    exclude: (patterns) => exclude(join(commonDirectory, "info", "exclude"), patterns),
    branches: () => listBranches(git),
    deleteBranch: (name, expected) => deleteBranch(git, name, expected),
    remoteUrl: (name) => git.lineIfAny(["config", "--get", `remote.${name}.url`]),
    pushBranch: (remote, name, move) => pushBranch(git, remote, name, move),
    fetchCommit: (remote, commit) => fetchCommit(git, remote, commit),
    keep: (runId, commit, remote) => keep(git, runId, commit, remote),
    keptRuns: () => keptRuns(git),
    dropKept: (runId, remote) => dropKept(git, runId, remote),
  };
}

/** Refuses a git that is too old. */
export async function gitVersion(git: Git): Promise<string> {
  const found = await git.line(["version"]);
  const [major = 0, minor = 0] = found.match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= 38)) return found;
  throw new SetupError(`Found ${found}, which cannot merge without a checkout. Install git 2.38 or later.`);
}

/** Each PATH whose git this process has found new enough. */
const recentEnough = new Set<string | undefined>();

async function locate(
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<{ root: string; commonDirectory: string }> {
  if (!(await ifPresent(stat(cwd)))?.isDirectory()) throw new SetupError(`There is no folder ${cwd}.`);
  const git = new Git(cwd, env);
  const folders = ["--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const [found] = await Promise.all([
    // It prints the folders before it fails on a HEAD that is unborn or damaged.
    git.attempt(["rev-parse", ...folders, "--verify", "--quiet", "HEAD^{commit}"]),
    recentEnough.has(env.PATH) || gitVersion(git).then(() => recentEnough.add(env.PATH)),
  ]).catch((error: unknown) => {
    throw hasCode(error, "ENOENT") ? new SetupError("git is not on PATH. Install git 2.38 or later.") : error;
  });
  const [root, commonDirectory, anyCommit] = found.stdout.split("\n");
  if (!root || !commonDirectory) {
    throw new SetupError(
      found.stderr.includes("not a git repository")
        ? `${cwd} is not inside a git repository. Go to your project, or run \`git init\` and commit its files.`
        : `Git cannot work in ${cwd}: ${found.stderr.trim()}`,
    );
  }
  if (!anyCommit && (await listBranches(git)).length === 0) {
    throw new SetupError(`The repository at ${root} has no commit yet. Commit its files first.`);
  }
  return { root, commonDirectory };
}

async function isAncestor(git: Git, a: string, b: string): Promise<boolean> {
  const result = await git.attempt(["merge-base", "--is-ancestor", "--end-of-options", a, b]);
  if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure("merge-base", result);
  return result.exitCode === 0;
}

async function readBlob(git: Git, commit: string, path: string): Promise<Buffer | undefined> {
  const args = ["cat-file", "blob", "--end-of-options", `${commit}:${path}`];
  const { exitCode, bytes } = await git.about([commit], args);
  return exitCode === 0 ? bytes : undefined;
}

async function uncommittedPaths(git: Git): Promise<string[]> {
  const records = await git.fields(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
  return [...new Set(records.map((record) => record.slice("XY ".length)))];
}

async function exclude(file: string, patterns: readonly string[]): Promise<void> {
  const text = (await ifPresent(readFile(file, "utf8"))) ?? "";
  const present = new Set(text.split(/\r?\n/));
  const missing = patterns.filter((pattern) => !present.has(pattern));
  if (missing.length === 0) return;
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, `${text === "" || text.endsWith("\n") ? "" : "\n"}${missing.join("\n")}\n`);
}
