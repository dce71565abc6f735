import { secretVariables } from "../config/keys.ts";
import type { AgentSettings, Settings } from "../config/settings.ts";
import { defineService, type StepContext } from "../core/context.ts";
import { SetupError } from "../core/errors.ts";
import type { Repository, Workspace } from "../workspace/types.ts";
import { type Ground, Head } from "./facts.ts";

/** The machine that a worker runs on. Runs carry commit ids and settings, never its paths or keys. */
export interface Host {
  readonly repository: Repository;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
}

export const Host = defineService<Host>("repository");

/** `origins` are the commits that the work starts from. */
export async function workspaceOn(
  host: Host,
  settings: Settings,
  ...origins: (string | null | undefined)[]
): Promise<Workspace> {
  const { openWorkspace } = await import("../workspace/workspace.ts");
  const secretEnv = secretVariables(settings.agents);
  return openWorkspace({ ...host, settings, secretEnv, origins: origins.flatMap((commit) => commit ?? []) });
}

interface Footing {
  readonly settings: Settings;
  readonly base?: Ground["base"] | string | null;
}

export function workspaceOf(
  context: StepContext<Footing>,
  { settings, base }: Footing = context.input,
): Promise<Workspace> {
  const commit = typeof base === "string" ? base : base?.commit;
  return workspaceOn(context.use(Host), settings, commit, context.latest(Head)?.byHand);
}

export function requireAgent(agents: Settings["agents"], role: string): AgentSettings {
  const configured = Object.hasOwn(agents, role) ? agents[role] : undefined;
  if (configured) return configured;
  throw new SetupError(`No agent is named "${role}". Add it under "agents" in greenbranch.yaml.`);
}
