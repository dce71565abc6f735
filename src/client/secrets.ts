import { Git } from "../workspace/git.ts";
import { findSecrets, keysIn } from "../workspace/secrets.ts";
import type { Place } from "./place.ts";

/** The variables that the config names as holding a key. */
export function keyVariablesOf({ config }: Place): string[] {
  return Object.values(config.agents ?? {}).flatMap(
    (agent) => (typeof agent === "object" && "apiKeyEnv" in agent && agent.apiKeyEnv) || [],
  );
}

/** A task's text goes to the journal, the result and the branch's name, and may hold a pasted key. */
export async function withoutSecrets<Data extends object>(place: Place, data: Data): Promise<Data> {
  const { root } = place.repository;
  const { shown } = await findSecrets(
    new Git(root, place.env),
    root,
    keysIn(place.env, keyVariablesOf(place)),
  );
  const redacted: Data = JSON.parse(JSON.stringify(data), (_, value: unknown) =>
    typeof value === "string" ? shown.redact(value) : value,
  );
  return redacted;
}
