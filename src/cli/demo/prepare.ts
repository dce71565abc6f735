import { cp, mkdtemp, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { stringify } from "yaml";
import { commitAsNewRepository } from "../../client/first-commit.ts";
import type { PilotSummary } from "../../client/pilot-summary.ts";
import { messageOf } from "../../core/errors.ts";
import { startScriptedModel } from "../../testing/model.ts";
import { Git } from "../../workspace/git.ts";
import { ifPresent } from "../../workspace/paths.ts";
import { probeSandbox } from "../../workspace/sandbox-probe.ts";
import { KEY_VARIABLES } from "../../workspace/secrets.ts";
import { SAMPLE_PROJECT } from "./files.ts";
import { scriptedReply } from "./script.ts";

export interface Demo {
  /** A new git repository that holds the sample project. */
  readonly root: string;
  readonly env: NodeJS.ProcessEnv;
  /** Stops the model and removes the demo's Redis data and worktrees. The repository stays, to be looked at. */
  readonly close: () => Promise<void>;
}

interface Terminal {
  readonly env: NodeJS.ProcessEnv;
  readonly say: (message: string) => void;
}

export async function prepareDemo({ env: userEnv, say }: Terminal): Promise<Demo> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "greenbranch-demo-")));
  const [root, home] = [join(folder, "factfinder"), join(folder, "home")];
  const env = { ...withoutAccounts(userEnv), GREENBRANCH_HOME: home };
  const model = await startScriptedModel(scriptedReply);

  try {
    say(`The demo works on a sample project in ${root}`);
    say("Its model is scripted, and costs nothing. Redis, git, ESLint, tsc and Vitest are real.");
    say("Its baseline step takes longest, since it downloads the last three from npm.");
    await copySampleProject(root);
    await writeFile(join(root, "greenbranch.yaml"), config(model.baseUrl, await sandboxWorks({ env, say })));
    await commitAsNewRepository(root, env, "Add JSON over HTTP");
  } catch (error) {
    await model.close();
    await rm(folder, { recursive: true, force: true });
    throw error;
  }

  async function close(): Promise<void> {
    await model.close();
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
    await new Git(root, env).output(["worktree", "prune"]);
  }
  return { root, env, close };
}

/** The demo must not be able to spend the user's money or write to their shared Redis. */
function withoutAccounts(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name]) => !KEY_VARIABLES.includes(name) && name !== "GREENBRANCH_REDIS_URL",
  );
  return Object.fromEntries(kept);
}

async function sandboxWorks({ env, say }: Terminal): Promise<boolean> {
  try {
    await probeSandbox(env);
    return true;
  } catch (error) {
    say(messageOf(error));
    say("The demo runs only its own scripted code, so it goes on without the sandbox.");
    return false;
  }
}

async function copySampleProject(root: string): Promise<void> {
  await cp(SAMPLE_PROJECT, root, { recursive: true, filter: (path) => basename(path) !== "node_modules" });
  // npm leaves any file named .gitignore out of a package.
  await rename(join(root, "gitignore"), join(root, ".gitignore"));
}

function config(baseUrl: string, sandbox: boolean): string {
  const scripted = { model: "openai-compatible/scripted", baseUrl, price: { input: 0, output: 0 } };
  const settings = { agents: { architect: scripted, executor: scripted }, ...(sandbox ? {} : { sandbox }) };
  const yaml = stringify(settings, { aliasDuplicateObjects: false });
  return `# The model is a script, served only while the demo runs. The gates are detected from package.json.\n${yaml}`;
}

/** The pilot's one failure is part of the show. */
export async function wentAsScripted(root: string): Promise<boolean> {
  const text = await ifPresent(readFile(join(root, "artifacts", "pilot_run_summary.json"), "utf8"));
  const summary: PilotSummary | undefined = text && JSON.parse(text);
  return summary?.failed === 1 && summary.passed === summary.total - 1 && summary.rehearsal?.green === true;
}
