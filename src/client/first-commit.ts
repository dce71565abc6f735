import { Git } from "../workspace/git.ts";

/** Makes a folder a repository whose one commit holds its files. */
export async function commitAsNewRepository(
  root: string,
  env: NodeJS.ProcessEnv,
  message: string,
): Promise<void> {
  // The user's own identity, signing and ignore rules have no place in this history.
  const git = new Git(root, env, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
  const settings = [
    "user.name=greenbranch",
    "user.email=sample@greenbranch.invalid",
    "core.excludesFile=/dev/null",
  ].flatMap((setting) => ["-c", setting]);
  await git.output(["init", "--initial-branch=main"]);
  await git.output([...settings, "add", "."]);
  await git.output([...settings, "commit", "--allow-empty", `--message=${message}`]);
}
