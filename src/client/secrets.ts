import { SECRET_NAME } from "../config/keys.ts";
import { Git } from "../workspace/git.ts";
import type { Redactor } from "../workspace/redactor.ts";
import { findSecrets, keysIn } from "../workspace/secrets.ts";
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

/** Hides the keys of this machine and the values of the repository's `.env` files. */
export async function redactorOf(place: Place): Promise<Redactor> {
  const { root } = place.repository;
  const keys = keysIn(place.env, keyVariablesOf(place));
  return (await findSecrets(new Git(root, place.env), root, keys)).shown;
}

/** A task's text goes to the journal, the result and the branch's name, and may hold a pasted key. */
export async function withoutSecrets<Data extends object>(place: Place, data: Data): Promise<Data> {
  const redactor = await redactorOf(place);
  const redacted: Data = JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === "string" ? redactor.redact(value) : value,
  );
  return redacted;
}
