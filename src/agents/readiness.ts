import { isExternal } from "../config/external.ts";
import type { AgentSettings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import { tariffOf } from "./prices.ts";
import { endpointOf } from "./providers/endpoint.ts";

/** Refuses, before anything is spent, agents whose models could not be called or could not be budgeted. */
export function checkAgents(agents: Readonly<Record<string, AgentSettings>>, env: NodeJS.ProcessEnv): void {
  const problems = new Set<string>();
  for (const model of Object.values(agents).flatMap((agent) =>
    isExternal(agent) ? [] : [agent, ...agent.fallback],
  )) {
    for (const check of [endpointOf, tariffOf]) {
      try {
        check(model, env);
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
        problems.add(error.message);
      }
    }
  }
  if (problems.size > 0) throw new SetupError([...problems].join("\n"));
}
