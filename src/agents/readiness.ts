import { isExternal } from "../config/external.ts";
import type { AgentSettings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import { checkInstalled } from "./external/installed.ts";
import { tariffOf } from "./prices.ts";
import { endpointOf } from "./providers/endpoint.ts";

/** Refuses, before anything is spent, agents that could not be started, called or budgeted. */
export function checkAgents(agents: Readonly<Record<string, AgentSettings>>, env: NodeJS.ProcessEnv): void {
  const checks = Object.values(agents).flatMap((agent): (() => unknown)[] =>
    isExternal(agent)
      ? [() => checkInstalled(agent, env)]
      : [agent, ...agent.fallback].flatMap((model) => [() => endpointOf(model, env), () => tariffOf(model)]),
  );
  const problems = new Set<string>();
  for (const check of checks) {
    try {
      check();
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      problems.add(error.message);
    }
  }
  if (problems.size > 0) throw new SetupError([...problems].join("\n"));
}
