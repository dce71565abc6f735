import { type Git, gitFailure } from "./git.ts";

/** `git grep`, whatever the user's config says of its output. */
const GREP = ["grep", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];

/** The files of a commit that hold any of the texts, found by one git process. */
export async function filesHolding(git: Git, commit: string, texts: readonly string[]): Promise<string[]> {
  return matchingFiles(git, commit, ["-F"], texts, []);
}

/** The files of a commit, among those that a glob names, that match an extended regular expression. */
export async function filesMatching(
  git: Git,
  commit: string,
  pattern: string,
  glob: string,
): Promise<string[]> {
  return matchingFiles(git, commit, ["-E"], [pattern], [`:(glob)${glob}`]);
}

/** Those of the texts that no text file of a tree holds. */
export async function textsAbsentFrom(git: Git, tree: string, texts: readonly string[]): Promise<string[]> {
  const output = await grep(git, ["-F", "-I", "-h", "-o"], texts, [tree]);
  const matches = [...new Set(output.split("\n"))];
  return texts.filter((text) => !matches.some((match) => match.includes(text)));
}

async function matchingFiles(
  git: Git,
  commit: string,
  flags: readonly string[],
  patterns: readonly string[],
  pathspecs: readonly string[],
): Promise<string[]> {
  const output = await grep(git, [...flags, "-l", "-z", "--full-name"], patterns, [
    commit,
    "--",
    ...pathspecs,
  ]);
  return output.split("\0").flatMap((match) => match.slice(`${commit}:`.length) || []);
}

/** The patterns go by stdin: they may be secrets, and any user can list a process's arguments. */
async function grep(
  git: Git,
  flags: readonly string[],
  patterns: readonly string[],
  scope: readonly string[],
): Promise<string> {
  const result = await git.attempt([...GREP, ...flags, "-f", "-", ...scope], { input: patterns.join("\n") });
  if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure("grep", result);
  return result.stdout;
}
