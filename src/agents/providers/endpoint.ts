import { modelName } from "../../config/agents.ts";
import { keyVariables } from "../../config/keys.ts";
import type { ModelSettings, Provider } from "../../config/settings.ts";
import { SetupError } from "../../core/errors.ts";
import { type Proxy, proxyFor } from "./proxy.ts";

export interface Endpoint {
  /** Up to and including the version path. */
  readonly url: string;
  readonly key: { readonly variable: string; readonly value: string } | undefined;
  readonly proxy: Proxy | undefined;
}

/** Base URLs are written as the vendors' own SDKs read them, which for two of them is without the version. */
const addresses: Record<Provider, { variable?: string; standard?: string; version: string }> = {
  anthropic: { variable: "ANTHROPIC_BASE_URL", standard: "https://api.anthropic.com", version: "/v1" },
  google: {
    variable: "GOOGLE_GEMINI_BASE_URL",
    standard: "https://generativelanguage.googleapis.com",
    version: "/v1beta",
  },
  openai: { variable: "OPENAI_BASE_URL", standard: "https://api.openai.com/v1", version: "" },
  "openai-compatible": { version: "" },
};

export function endpointOf(model: ModelSettings, env: NodeJS.ProcessEnv): Endpoint {
  const url = urlOf(model, env);
  return { url, key: keyOf(model, env), proxy: proxyFor(url, env) };
}

function urlOf(model: ModelSettings, env: NodeJS.ProcessEnv): string {
  const { variable, standard, version } = addresses[model.provider];
  const written = model.baseUrl ?? ((variable && env[variable]?.trim()) || standard) ?? "";
  if (!/^https?:\/\/[^/@]+(\/|$)/i.test(written) || !URL.canParse(written)) {
    const source = model.baseUrl || !variable ? `The baseUrl of ${modelName(model)}` : variable;
    throw new SetupError(
      `${source} must be a URL that starts with http:// or https:// and holds no password.`,
    );
  }
  const url = written.replace(/\/+$/, "");
  return url.endsWith(version) ? url : url + version;
}

function keyOf(model: ModelSettings, env: NodeJS.ProcessEnv): Endpoint["key"] {
  const variables = keyVariables(model);
  if (variables.length === 0) return undefined;
  const key = variables
    .map((variable) => ({ variable, value: env[variable]?.trim() ?? "" }))
    .find(({ value }) => value !== "");
  if (!key) {
    throw new SetupError(
      `${modelName(model)} needs a key. Set ${variables.join(" or ")}, or choose another model in greenbranch.yaml.`,
    );
  }
  if (/[^!-~]|["']/.test(key.value)) {
    throw new SetupError(
      `${key.variable} holds a space, a quote, a line break or another character that no key has. Set it to the key alone.`,
    );
  }
  return key;
}
