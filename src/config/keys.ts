import type { AgentSettings, ModelSettings, Provider } from "./settings.ts";

export const KEY_VARIABLES: Readonly<Record<Provider, readonly string[]>> = {
  anthropic: ["ANTHROPIC_API_KEY"],
  google: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
  openai: ["OPENAI_API_KEY"],
  // Somebody else's endpoint must never be sent the OpenAI key unasked.
  "openai-compatible": [],
};

/** The variables that may hold a model's key, the preferred one first. Empty if it needs none. */
export function keyVariables(model: ModelSettings): string[] {
  return model.apiKeyEnv ? [model.apiKeyEnv] : [...KEY_VARIABLES[model.provider]];
}

/** Every variable that may hold a key of these agents. */
export function secretVariables(agents: Readonly<Record<string, AgentSettings>>): string[] {
  return Object.values(agents).flatMap((agent) => [agent, ...agent.fallback].flatMap(keyVariables));
}
