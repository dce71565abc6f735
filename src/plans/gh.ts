import { execa } from "execa";
import { SetupError } from "../core/errors.ts";

const TIMEOUT_MS = 60_000;

export interface Shell {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

/** Runs the GitHub CLI with no shell and no prompt. `purpose` completes "gh could not…". */
export async function gh(
  purpose: string,
  args: readonly string[],
  { cwd, env }: Shell,
  input = "",
): Promise<string> {
  const result = await execa("gh", args, {
    cwd,
    // Forced colour would put escape codes in the JSON.
    env: { ...env, GH_PROMPT_DISABLED: "1", GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined },
    extendEnv: false,
    input,
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (!result.failed) return result.stdout;
  throw new SetupError(
    result.code === "ENOENT"
      ? `To ${purpose}, greenbranch needs the GitHub CLI. Install gh, then run "gh auth login".`
      : `gh could not ${purpose}: ${result.stderr || result.shortMessage}\nCheck the URL and "gh auth status".`,
  );
}
