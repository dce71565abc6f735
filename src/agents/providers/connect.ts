import type { LanguageModel, SystemModelMessage } from "ai";
import type { ModelSettings } from "../../config/settings.ts";
import type { Endpoint } from "./endpoint.ts";
import { NotAStream } from "./faults.ts";
import { fetchThrough } from "./proxy.ts";

export interface Connection {
  readonly model: LanguageModel;
  readonly providerOptions?: SystemModelMessage["providerOptions"];
  readonly systemOptions?: SystemModelMessage["providerOptions"];
  readonly strictTools?: boolean;
}

/** Loads only the provider in use. The key and URL are always explicit, so the SDK never reads the environment. */
export async function connect({ provider, model }: ModelSettings, endpoint: Endpoint): Promise<Connection> {
  const send = endpoint.proxy ? await fetchThrough(endpoint.proxy) : fetch;
  const access = { baseURL: endpoint.url, apiKey: endpoint.key?.value, fetch: streamsOnly(send) };
  switch (provider) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      // One cache mark follows the conversation. The other lets the next conversation reuse tools and system prompt.
      const cached = { anthropic: { cacheControl: { type: "ephemeral" } } };
      return { model: createAnthropic(access)(model), providerOptions: cached, systemOptions: cached };
    }
    case "google": {
      const { createGoogle } = await import("@ai-sdk/google");
      return { model: createGoogle(access)(model) };
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      // Left to itself, the Responses API makes every optional parameter required.
      return {
        model: createOpenAI(access)(model),
        providerOptions: { openai: { store: false } },
        strictTools: false,
      };
    }
    case "openai-compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return { model: createOpenAICompatible({ ...access, name: "compatible", includeUsage: true })(model) };
    }
  }
}

/** Follows no redirect, which would carry the key to another host. */
function streamsOnly(send: typeof fetch): typeof fetch {
  return async (url, request) => {
    const response = await send(url, { ...request, redirect: "manual" });
    const type = response.headers.get("content-type") ?? "";
    if (!response.ok || !/html|json/.test(type)) return response;
    await response.body?.cancel();
    throw new NotAStream(`the answer was ${type} and not a stream, so the base URL may be wrong`);
  };
}
