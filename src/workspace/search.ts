import { type Git, gitFailure } from "./git.ts";

/** The files of a commit that hold any of the texts, found by one git process. */
export async function filesHolding(git: Git, commit: string, texts: readonly string[]): Promise<string[]> {
  const flags = ["-F", "-l", "-z", "--full-name", "--no-color", "--no-recurse-submodules"];
  const result = await git.attempt(["grep", ...flags, "-f", "-", commit, "--"], { input: texts.join("\n") });
  if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure("grep", result);
  return result.stdout.split("\0").flatMap((match) => match.slice(`${commit}:`.length) || []);
}
