import type { Move } from "./branches.ts";
import type { Git, GitResult } from "./git.ts";

const PUSH = [
  "push",
  "--porcelain",
  "--no-verify",
  "--no-signed",
  "--no-follow-tags",
  "--recurse-submodules=no",
];
const FETCH = [
  "fetch",
  "--quiet",
  "--no-tags",
  "--no-prune",
  "--no-write-fetch-head",
  "--no-recurse-submodules",
  "--refmap=",
];

export async function pushRefs(
  git: Git,
  remote: string,
  refspecs: readonly string[],
  flags: readonly string[] = [],
): Promise<void> {
  await git.output([...PUSH, ...flags, "--", remote, ...refspecs]);
}

export async function remoteRefs(git: Git, remote: string, pattern: string): Promise<Map<string, string>> {
  const lines = await git.lines(["ls-remote", "--", remote, pattern]);
  return new Map(lines.map((line) => line.split("\t")).map(([commit = "", ref = ""]) => [ref, commit]));
}

export async function pushBranch(
  git: Git,
  remote: string,
  name: string,
  { from, to }: Move,
): Promise<"moved" | "diverged"> {
  const ref = `refs/heads/${name}`;
  try {
    await pushRefs(git, remote, [`${to}:${ref}`], [`--force-with-lease=${ref}:${from ?? ""}`]);
    return "moved";
  } catch (error) {
    const current = (await remoteRefs(git, remote, ref)).get(ref) ?? null;
    if (current === to) return "moved";
    if (current === from) throw error;
    return "diverged";
  }
}

export function fetchRefs(git: Git, remote: string, refspec: string): Promise<GitResult> {
  return git.attempt([...FETCH, "--", remote, refspec]);
}
