import type { Readable, Writable } from "node:stream";

/** The user's repository, as objects and refs. Paths are relative to its root, with forward slashes. */
export interface Repository {
  readonly root: string;
  /** The absolute path of `.git`, shared by every linked worktree. */
  readonly commonDirectory: string;
  /** The commit that a revision names, if it names one. */
  resolve(revision: string): Promise<string | undefined>;
  defaultBranch(): Promise<string>;
  mergeBase(a: string, b: string): Promise<string | undefined>;
  /** Whether `b` is `a` or descends from it. */
  isAncestor(a: string, b: string): Promise<boolean>;
  treeOf(commit: string): Promise<string>;
  listFiles(commit: string): Promise<string[]>;
  readFile(commit: string, path: string): Promise<string | undefined>;
  readBytes(commit: string, path: string): Promise<Buffer | undefined>;
  /** The files that hold any of the texts. */
  filesHolding(commit: string, texts: readonly string[]): Promise<string[]>;
  /** Follows renames. */
  changes(from: string, to: string): Promise<FileChange[]>;
  /** A unified diff. */
  diff(from: string, to: string, options?: { exclude?: readonly string[] }): Promise<string>;
  /** Lines added and removed in each file. A binary file counts none. */
  diffStat(from: string, to: string): Promise<{ files: FileStat[] }>;
  /** Tracked changes and untracked files in the user's checkout. */
  uncommittedPaths(): Promise<string[]>;

  emptyTree(): Promise<string>;
  /** A tree like `tree` with these files written or, for null, removed. */
  editTree(tree: string, files: Readonly<Record<string, string | Buffer | null>>): Promise<string>;
  /** A tree like `tree` whose `paths` are as in `source`. */
  takePaths(tree: string, source: string, paths: readonly string[]): Promise<string>;
  /** The same arguments give the same id. Runs no hook and signs nothing. */
  commit(request: { tree: string; parents: readonly string[]; message: string; at: number }): Promise<string>;
  /** A three-way merge. With conflicts, the tree holds their markers. */
  merge(ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }>;

  /** Moves a branch from one commit to another, where `from: null` creates it. Safe to repeat. */
  moveBranch(name: string, move: { from: string | null; to: string }): Promise<BranchMove>;
  /** `name`, or the first of `name-2`, `name-3`... that no branch has or conflicts with. */
  freeBranchName(name: string, alsoTaken?: readonly string[]): Promise<string>;
  /** Hides paths from `git status` through `.git/info/exclude`. */
  exclude(patterns: readonly string[]): Promise<void>;
  branches(): Promise<{ name: string; commit: string }[]>;
  /** Deletes a branch that is still at `expected`. Safe to repeat. */
  deleteBranch(name: string, expected: string): Promise<"deleted" | "diverged" | "checked-out">;

  remoteUrl(name: string): Promise<string | undefined>;
  /** As `moveBranch`, on a remote. */
  pushBranch(
    remote: string,
    name: string,
    move: { from: string | null; to: string },
  ): Promise<"moved" | "diverged">;
  /** Fetches a commit that a run has kept on the remote, or that one of its branches holds. */
  fetchCommit(remote: string, commit: string): Promise<void>;

  /** Pins a commit under `refs/greenbranch/`, here and on the remote if one is given. */
  keep(runId: string, commit: string, remote?: string | null): Promise<void>;
  /** The runs that have commits pinned here. */
  keptRuns(): Promise<string[]>;
  /** Unpins a run's commits, here and on the remote if one is given. */
  dropKept(runId: string, remote?: string | null): Promise<void>;
}

export interface FileStat {
  readonly path: string;
  readonly added: number;
  readonly removed: number;
}

/** A branch that is checked out, or that someone else has moved, is left alone. */
export type BranchMove = "moved" | "diverged" | "checked-out";

export interface FileChange {
  readonly status: "added" | "modified" | "deleted" | "renamed";
  readonly path: string;
  /** Differs from `path` only after a rename. */
  readonly oldPath: string;
  readonly binary: boolean;
  /** Numbered as in the new file. */
  readonly added: readonly ChangedLine[];
  /** Numbered as in the old file. */
  readonly removed: readonly ChangedLine[];
}

export interface ChangedLine {
  readonly line: number;
  readonly text: string;
}

/** One machine's place to work on a repository under one run's settings. */
export interface Workspace {
  readonly repository: Repository;
  /** A folder for this project's caches on this machine. */
  readonly cacheDirectory: string;
  /** Replaces provider keys and the values of untracked `.env` files. */
  redact(text: string): string;
  /** Keeps a commit from garbage collection for the run's sake and, with a `remote`, pushes it. */
  keep(runId: string, commit: string): Promise<void>;
  /** Makes sure that the commit is here, fetching it from the `remote` if need be. */
  obtain(commit: string): Promise<void>;
  /** The commit's files and nothing else, in a folder that no other attempt can touch until it is released. */
  lease(request: LeaseRequest): Promise<Checkout>;
}

export interface LeaseRequest {
  readonly commit: string;
  /** The commit whose manifests and registry settings the user wrote, and which installs may trust. */
  readonly base: string;
  /** Ends every command of the checkout. */
  readonly signal: AbortSignal;
}

export interface Checkout {
  /** The absolute path of the repository's root in this checkout. */
  readonly root: string;
  /** Makes the dependencies match the manifests as they are now. Quick when they do; null if nothing ran. */
  install(): Promise<CommandResult | null>;
  /** Adds packages to the manifest and installs them without their lifecycle scripts. */
  addPackages(names: readonly string[]): Promise<CommandResult>;
  /** Runs a shell command in the sandbox, in the sub-project's directory. Rejects only when aborted. */
  run(command: string, options: { timeoutMs: number }): Promise<CommandResult>;
  /** Starts an external agent in the sandbox, with the network. Snapshots can be taken while it runs. */
  startAgent(launch: AgentLaunch): Promise<RunningAgent>;
  /** Files that are tracked or not ignored, as they are now. */
  listFiles(): Promise<string[]>;
  /** Whether the file at this path is one of them. */
  keeps(path: string): Promise<boolean>;
  /** The tree of those files, stored in the repository. Never holds a secret. `wanted` picks the changes to take. */
  snapshot(wanted?: (path: string) => boolean): Promise<string>;
  /** Changes whenever a command in the sandbox writes where a later one could look, even to an ignored file. */
  fingerprint(): Promise<string>;
  release(): Promise<void>;
}

export interface AgentLaunch {
  readonly command: string;
  /** Names a home folder that outlasts the lease, where the agent keeps its conversation. */
  readonly home: string;
  readonly login: LoginFiles;
  /** Files outside the checkout that it may read. */
  readonly readable: readonly string[];
  /** On top of what every command gets. */
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutMs: number;
}

/** Files of the user's, relative to their home folder. */
export interface LoginFiles {
  readonly copied: readonly string[];
  /** Those among them whose renewed tokens go back to the user. */
  readonly renewable: readonly string[];
}

export interface RunningProgram {
  readonly stdin: Writable;
  /** As the program wrote it, secrets included. */
  readonly stdout: Readable;
  /** Its `output` is stderr alone. */
  readonly ended: Promise<CommandResult>;
  readonly stop: () => void;
}

export interface RunningAgent extends RunningProgram {
  /** The checkout's root, as the agent sees it. */
  readonly directory: string;
}

export interface CommandResult {
  /** Null when the command was killed. */
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  /** Stdout and stderr together, without colour or secrets. Past the limit, its head and tail. */
  readonly output: string;
  readonly truncated: boolean;
  readonly durationMs: number;
}
