import { loadConfig } from "../config/load.ts";
import type { Service } from "../core/context.ts";
import type { Workflow } from "../core/workflow.ts";
import { type Engine, openEngine } from "../engine/engine.ts";
import { projectId } from "../workspace/project-id.ts";
import { type Place, userOf } from "./place.ts";
import { startWebhook } from "./webhook.ts";

export interface ProjectOptions {
  /** Needed to start, retry and work on runs. */
  readonly workflows?: readonly Workflow[];
  /** What this process's workers give to steps that `use` it. */
  readonly services?: readonly (readonly [Service<unknown>, unknown])[];
  /** Hears what the user should know, such as a gate that the project lacks. */
  readonly onNote?: (note: string) => void;
  /** Hears of faults that are ridden out, such as a lost connection. */
  readonly onError?: (error: unknown) => void;
}

/** A place joined to its Redis. Every operator command and query is a function of this. */
export interface Project extends Place {
  readonly engine: Engine;
  readonly workflows: readonly Workflow[];
  readonly services: NonNullable<ProjectOptions["services"]>;
  /** Who is acting. */
  readonly user: string;
  readonly note: (note: string) => void;
}

export async function openProject(place: Place, options: ProjectOptions = {}): Promise<Project> {
  const { workflows = [], services = [], onNote: note = () => {}, onError } = options;
  const { repository, config, home, env } = place;
  const engine = await openEngine({
    project: await projectId(repository, config),
    url: env.GREENBRANCH_REDIS_URL || undefined,
    home,
    env,
    workflows,
    onError,
    onFault: (fault) => note(fault.message),
  });
  const project = { ...place, engine, workflows, services, user: userOf(env), note };
  await startWebhook(project);
  return project;
}

/** For whatever freezes the config into a run: a dashboard or a program may be days older than the file. */
export async function withTodaysConfig(project: Project): Promise<Project> {
  return { ...project, config: await loadConfig(project.repository.root) };
}
