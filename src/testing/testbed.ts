import { mkdir, mkdtemp, realpath, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { type Client, connect } from "../client/client.ts";
import type { ProjectOptions } from "../client/project.ts";
import type { Config } from "../config/schema.ts";
import { rolesIn, type Workflow } from "../core/workflow.ts";
import { remove } from "../workspace/paths.ts";
import { type Question, type Script, startScriptedModel } from "./model.ts";

export interface TestbedOptions extends Pick<ProjectOptions, "workflows" | "services"> {
  /** Answers for every agent. */
  readonly model?: Script;
  /** The repository's first commit, by path. */
  readonly files?: Readonly<Record<string, string>>;
  /** What greenbranch.yaml holds. The sandbox is off unless this turns it on. */
  readonly config?: Omit<Config, "agents">;
  /** Names of agents to script, besides those that the workflows' `agent` steps name. */
  readonly agents?: readonly string[];
  /** Added to an environment that has only PATH, so that no test can use a real key or a shared Redis. */
  readonly env?: Readonly<Record<string, string>>;
}

/** The real engine, with a repository and a Redis of its own in a temporary folder. */
export interface Testbed {
  readonly client: Client;
  readonly root: string;
  /** What the model has been asked so far. */
  readonly questions: readonly Question[];
  git(this: void, ...args: string[]): Promise<string>;
  /** Stops everything and deletes the folder. */
  close(this: void): Promise<void>;
}

const unscripted: Script = ({ agent }) => {
  throw new Error(`The agent "${agent}" was asked, but the test gave no \`model\`.`);
};

export async function openTestbed(options: TestbedOptions, builtIns: readonly Workflow[]): Promise<Testbed> {
  const { model: script = unscripted, workflows = [], services } = options;
  const folder = await realpath(await mkdtemp(join(tmpdir(), "greenbranch-")));
  const root = join(folder, "repo");
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    GREENBRANCH_HOME: join(folder, "home"),
    USER: "tester",
    ...options.env,
  };
  const questions: Question[] = [];
  const model = await startScriptedModel((question) => {
    questions.push(question);
    return script(question);
  });
  const tidy = () => model.close().finally(() => remove(folder));
  const git = async (...args: string[]) => {
    const identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"];
    return (await execa("git", [...identity, ...args], { cwd: root, env, extendEnv: false })).stdout;
  };

  try {
    const config = { sandbox: false, ...options.config, agents: scriptedAgents(options, model.baseUrl) };
    for (const [path, content] of Object.entries({
      ...options.files,
      "greenbranch.yaml": stringify(config),
    })) {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), content);
    }
    await git("init", "--initial-branch", "main");
    await git("add", "--all");
    await git("commit", "--message", "Start");
    const client = await connect({ cwd: root, env, workflows, services }, builtIns);
    return { client, root, questions, git, close: () => client.close().finally(tidy) };
  } catch (error) {
    await tidy();
    throw error;
  }
}

function scriptedAgents({ workflows = [], agents = [] }: TestbedOptions, baseUrl: string): Config["agents"] {
  const entries = ["architect", "executor", ...workflows.flatMap(rolesIn), ...agents].map((name) => [
    name,
    { model: `openai-compatible/${encodeURIComponent(name)}`, baseUrl, price: { input: 0, output: 0 } },
  ]);
  return Object.fromEntries(entries);
}
