import { secretVariables } from "../config/keys.ts";
import type { AgentSettings, Settings } from "../config/settings.ts";
import { defineService, type StepContext } from "../core/context.ts";
import { SetupError } from "../core/errors.ts";
import type { Repository, Workspace } from "../workspace/types.ts";

/** The machine that a worker runs on. Runs carry commit ids and settings, never its paths or keys. */
export interface Host {
  readonly repository: Repository;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
}

export const Host = defineService<Host>("repository");

export async function workspaceOn(host: Host, settings: Settings): Promise<Workspace> {
  const { openWorkspace } = await import("../workspace/workspace.ts");
  return openWorkspace({ ...host, settings, secretEnv: secretVariables(settings.agents) });
}

export function workspaceOf(context: StepContext<{ readonly settings: Settings }>): Promise<Workspace> {
  return workspaceOn(context.use(Host), context.input.settings);
}

export function requireAgent(agents: Settings["agents"], role: string): AgentSettings {
  const configured = Object.hasOwn(agents, role) ? agents[role] : undefined;
  if (configured) return configured;
  throw new SetupError(`No agent is named "${role}". Add it under "agents" in greenbranch.yaml.`);
}
