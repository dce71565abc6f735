import { PRESETS } from "./presets.ts";
import type { AgentSettings, ModelSettings, Provider } from "./settings.ts";

export const PROVIDER_KEYS: Readonly<Record<Provider, readonly string[]>> = {
  anthropic: ["ANTHROPIC_API_KEY"],
  google: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
  openai: ["OPENAI_API_KEY"],
  // Somebody else's endpoint must never be sent the OpenAI key unasked.
  "openai-compatible": [],
};

/** greenbranch's own credentials, which no agent and no project's command is given. */
export const OWN_SECRETS = [
  "GREENBRANCH_REDIS_URL",
  "GREENBRANCH_GIT_TOKEN",
  "GREENBRANCH_WEBHOOK_URL",
  "GREENBRANCH_DASHBOARD_TOKEN",
];

export const SECRET_NAME = /key|token|secret|pass|credential|auth/i;

/** The variables that may hold a model's key, the preferred one first. Empty if it needs none. */
export function keyVariables(model: ModelSettings): string[] {
  return model.apiKeyEnv ? [model.apiKeyEnv] : [...PROVIDER_KEYS[model.provider]];
}

/** Every variable that may hold a key of these agents. */
export function secretVariables(agents: Readonly<Record<string, AgentSettings>>): string[] {
  return Object.values(agents).flatMap((agent) =>
    "protocol" in agent
      ? [
          ...(agent.preset ? PRESETS[agent.preset].keys : []),
          ...agent.env.filter((name) => SECRET_NAME.test(name)),
        ]
      : [agent, ...agent.fallback].flatMap(keyVariables),
  );
}
