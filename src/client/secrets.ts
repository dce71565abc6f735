import { externalAgentOf } from "../config/external.ts";
import { SECRET_NAME } from "../config/keys.ts";
import { resolveReach } from "../config/reach.ts";
import { findCredentials } from "../workspace/credentials.ts";
import type { Redactor } from "../workspace/redactor.ts";
import type { Place } from "./place.ts";

/** The variables that the config names as holding a key. */
export function keyVariablesOf({ config }: Place): string[] {
  return Object.values(config.agents ?? {}).flatMap((agent) => {
    if (typeof agent === "string") return [];
    if (!("model" in agent)) return agent.env?.filter((name) => SECRET_NAME.test(name)) ?? [];
    const models = [agent, agent.fallback ?? []].flat();
    return models.flatMap((model) => (typeof model === "object" && model.apiKeyEnv) || []);
  });
}

/** Hides whatever a run's own output would have hidden. */
export async function redactorOf(place: Place): Promise<Redactor> {
  const { config, repository, env } = place;
  const externalAgents = Object.values(config.agents ?? {}).flatMap(
    (agent) => (typeof agent !== "string" && !("model" in agent) && externalAgentOf(agent)) || [],
  );
  const clues = { ...resolveReach(config), secretEnv: keyVariablesOf(place), externalAgents };
  return (await findCredentials(repository.root, env, clues)).secrets.shown;
}

/** A task's text goes to the journal, the result and the branch's name, and may hold a pasted key. */
export async function withoutSecrets<Data extends object>(place: Place, data: Data): Promise<Data> {
  const redactor = await redactorOf(place);
  const redacted: Data = JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === "string" ? redactor.redact(value) : value,
  );
  return redacted;
}
