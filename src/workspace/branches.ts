import { SetupError } from "../core/errors.ts";
import { type Git, gitFailure } from "./git.ts";
import { isWithin } from "./paths.ts";
import type { BranchMove } from "./types.ts";

export interface Move {
  readonly from: string | null;
  readonly to: string;
}

export async function resolveCommit(git: Git, revision: string): Promise<string | undefined> {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  const { exitCode, stdout } = await git.about([revision], args);
  return exitCode === 0 ? stdout.trim() : undefined;
}

export async function listBranches(git: Git): Promise<{ name: string; commit: string }[]> {
  const lines = await git.lines(["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"]);
  return lines.map((line) => {
    const [commit = "", name = ""] = line.split(" ");
    return { name, commit };
  });
}

/** The remote's default branch, else a conventional name, else the branch that is checked out. */
export async function defaultBranch(git: Git): Promise<string> {
  const [branches, remoteHead, configured, current] = await Promise.all([
    listBranches(git),
    git.lineIfAny(["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]),
    git.lineIfAny(["config", "init.defaultBranch"]),
    git.lineIfAny(["branch", "--show-current"]),
  ]);
  const names = branches.map(({ name }) => name);
  const remoteDefault = remoteHead?.replace("refs/remotes/origin/", "");
  const firstLocal = (...candidates: (string | undefined)[]) =>
    candidates.find((name) => name && names.includes(name));
  const firstRemote = async (...candidates: (string | undefined)[]) => {
    for (const name of candidates) {
      if (name && (await resolveCommit(git, `refs/remotes/origin/${name}`))) return `origin/${name}`;
    }
    return undefined;
  };
  return (
    firstLocal(remoteDefault) ??
    (await firstRemote(remoteDefault)) ??
    firstLocal(configured, "main", "master", "trunk") ??
    (await firstRemote("main", "master")) ??
    firstLocal("develop", current, names.length === 1 ? names[0] : undefined) ??
    "HEAD"
  );
}

export async function moveBranch(git: Git, name: string, { from, to }: Move): Promise<BranchMove> {
  const ref = `refs/heads/${name}`;
  const swap = ["update-ref", "--no-deref", "-m", "greenbranch", ref, to, from ?? ""];
  const result = from === to || (await isCheckedOut(git, ref)) ? undefined : await git.attempt(swap);
  if (result?.exitCode === 0) return "moved";
  const current = (await resolveCommit(git, ref)) ?? null;
  if (current === to) return "moved";
  if (current !== from) return "diverged";
  if (result) throw gitFailure("update-ref", result);
  return "checked-out";
}

export async function deleteBranch(
  git: Git,
  name: string,
  expected: string,
): Promise<"deleted" | "diverged" | "checked-out"> {
  const ref = `refs/heads/${name}`;
  if (await isCheckedOut(git, ref)) return "checked-out";
  const result = await git.attempt(["update-ref", "--no-deref", "-d", ref, expected]);
  const left = await resolveCommit(git, ref);
  if (left === expected) throw gitFailure("update-ref", result);
  return left === undefined ? "deleted" : "diverged";
}

export async function freeBranchName(git: Git, name: string, alsoTaken: readonly string[]): Promise<string> {
  if ((await git.lineIfAny(["check-ref-format", "--branch", name])) !== name) {
    throw new SetupError(`Git does not allow "${name}" as a branch name. Choose another.`);
  }
  const remote = await git.lines(["for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes"]);
  const local = (await listBranches(git)).map((branch) => branch.name);
  // Names that differ only in case are one file on macOS.
  const taken = [...local, ...remote, ...alsoTaken].map((other) => other.toLowerCase());
  // No suffix makes room under a branch that is named like one of our folders.
  const blocked = taken.some((other) => name.toLowerCase().startsWith(`${other}/`));
  const stem = blocked ? name.replaceAll("/", "-") : name;
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? stem : `${stem}-${count}`;
    if (!taken.some((other) => isWithin(candidate.toLowerCase(), other))) return candidate;
  }
}

async function isCheckedOut(git: Git, ref: string): Promise<boolean> {
  return (await git.fields(["worktree", "list", "--porcelain", "-z"])).includes(`branch ${ref}`);
}
