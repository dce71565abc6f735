import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Config } from "../../config/schema.ts";
import type { Task } from "../../plans/task.ts";
import type { Overrides } from "../../steps/assignment.ts";
import { openRepository } from "../../workspace/repository.ts";
import { assign } from "../assign.ts";
import { commitAsNewRepository } from "../first-commit.ts";
import { followRun } from "../follow.ts";
import { checkedOverrides } from "../overrides.ts";
import { homeOf } from "../place.ts";
import { openProject, type Project } from "../project.ts";
import { withoutSecrets } from "../secrets.ts";
import type { Origin } from "./origin.ts";

interface Scratch extends Pick<Config, "gates" | "install"> {
  readonly fill: (root: string) => Promise<void>;
  /** Paths that no command may read. */
  readonly hide?: string[];
}

/** A new repository with a Redis and worktrees of its own, which go when `use` ends. The repository stays. */
export async function inScratch<Value>(
  origin: Origin,
  { fill, gates, install = false, hide = [] }: Scratch,
  use: (project: Project) => Promise<Value>,
): Promise<Value> {
  const parent = join(homeOf(origin.env, origin.cwd), "challenges");
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const root = await realpath(await mkdtemp(join(parent, "trial-")));
  const home = `${root}-home`;
  const env = { ...origin.env, GREENBRANCH_HOME: home, GREENBRANCH_REDIS_URL: undefined };
  const { agents, limits, sandbox } = origin.config;
  const own = typeof sandbox === "object" ? sandbox : {};
  // Whatever the user allows their own project, a model on trial gets the sandbox and no network.
  const confined = { ...own, network: false, hide: [...(own.hide ?? []), ...hide] };
  const config = { agents, limits, gates, install, coverage: false as const, sandbox: confined };
  try {
    await fill(root);
    await commitAsNewRepository(root, env, "Start");
    const repository = await openRepository(root, env);
    const project = await openProject({ cwd: root, env, home, repository, config }, origin);
    return await use(project).finally(() => project.engine.close());
  } finally {
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

type Brief = Pick<Task, "title" | "description"> & Partial<Pick<Task, "acceptanceCriteria" | "stakeholders">>;

export async function runInScratch(
  project: Project,
  { workflow, brief, overrides }: { workflow: string; brief: Brief; overrides: Overrides },
  { onUpdate, signal }: Origin,
) {
  const blank = {
    id: "Task-1",
    status: "todo",
    dependsOn: [],
    acceptanceCriteria: [],
    stakeholders: [],
  } as const;
  const task = await withoutSecrets(project, { ...blank, ...brief });
  const assignment = await assign(project, { task }, checkedOverrides(overrides));
  const { maxCostUsd } = assignment.settings.limits;
  const run = await project.engine.start(workflow, assignment, { maxCostUsd });
  const { result } = await followRun(project, run, { onUpdate, signal });
  const { reason } = result;
  if (!reason?.message.includes("--retry")) return { assignment, result };
  // A scratch run goes with its Redis, so it cannot be continued.
  const message = `${reason.message} (A challenge has no --retry: repeat the command instead.)`;
  return { assignment, result: { ...result, reason: { ...reason, message } } };
}
