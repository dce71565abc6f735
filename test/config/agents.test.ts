import { describe, expect, it } from "vitest";
import { resolveAgents } from "../../src/config/agents.ts";
import { keyVariables, secretVariables } from "../../src/config/keys.ts";
import { resolveLimits } from "../../src/config/resolve.ts";
import { configSchema } from "../../src/config/schema.ts";

const keys = (...providers: string[]) =>
  Object.fromEntries(providers.map((name) => [`${name}_API_KEY`, "dummy"]));
const local = { model: "openai-compatible/org/qwen", baseUrl: "http://localhost:11434/v1" };

describe("resolveAgents", () => {
  it.each([
    [["ANTHROPIC", "GOOGLE", "OPENAI"], "anthropic", "google", 0],
    [["ANTHROPIC", "GEMINI"], "anthropic", "google", 0],
    [["ANTHROPIC"], "anthropic", "anthropic", 1],
    [["GOOGLE"], "google", "google", 1],
    [["OPENAI"], "openai", "openai", 1],
    [["ANTHROPIC", "OPENAI"], "anthropic", "openai", 1],
    [["GOOGLE", "OPENAI"], "openai", "google", 1],
  ])("with keys for %s casts %s and %s", (providers, architect, executor, noteCount) => {
    const { agents, notes } = resolveAgents({}, keys(...providers));
    expect([agents.architect.provider, agents.executor.provider, notes.length]).toEqual([
      architect,
      executor,
      noteCount,
    ]);
  });

  it("says when one provider takes both roles", () => {
    expect(resolveAgents({}, keys("GOOGLE")).notes).toEqual([
      "ANTHROPIC_API_KEY is not set, so google/gemini-3.8-flash takes both roles.",
    ]);
  });

  it("refuses when no key is set, and takes a blank one as none", () => {
    expect(() => resolveAgents({}, { ANTHROPIC_API_KEY: " " })).toThrow("No model key is set");
  });

  it("gives an unconfigured role its default if that has a key, else the configured model", () => {
    const config = { agents: { executor: local } };
    expect(resolveAgents(config, keys("ANTHROPIC")).agents.architect.provider).toBe("anthropic");
    expect(resolveAgents(config, keys("OPENAI")).agents.architect.model).toBe("org/qwen");
  });

  it("follows fallbacks through agents' names, once each", () => {
    const { agents } = resolveAgents(
      {
        agents: {
          executor: { model: "google/g", fallback: ["openai/o", "local"] },
          local: { ...local, fallback: "executor" },
        },
      },
      {},
    );
    expect(agents.executor.fallback).toEqual([
      { provider: "openai", model: "o" },
      { provider: "openai-compatible", model: "org/qwen", baseUrl: local.baseUrl },
    ]);
  });

  it("takes an override as a model or an agent's name", () => {
    const { agents } = resolveAgents(
      { agents: { local, architect: "google/g" } },
      {},
      { architect: "openai/o", executor: "local" },
    );
    expect([agents.architect.model, agents.executor.baseUrl]).toEqual(["o", local.baseUrl]);
  });

  it("names a wrong fallback and a missing baseUrl", () => {
    const misspelt = { agents: { local, executor: { model: "google/g", fallback: ["locl"] } } };
    expect(() => resolveAgents(misspelt, {})).toThrow('Did you mean "local"?');
    expect(() => resolveAgents({ agents: { executor: local.model } }, {})).toThrow("needs a baseUrl");
  });
});

it("never offers the OpenAI key to a compatible endpoint", () => {
  expect(keyVariables({ provider: "openai-compatible", model: "q" })).toEqual([]);
  expect(keyVariables({ provider: "google", model: "g", apiKeyEnv: "MINE" })).toEqual(["MINE"]);
});

it("takes limits from the command line, then the file, then the defaults", () => {
  expect(resolveLimits({ limits: { maxCostUsd: 3, maxIterations: 4 } }, { maxCostUsd: 1 })).toEqual({
    maxCostUsd: 1,
    maxPilotCostUsd: 50,
    maxIterations: 4,
  });
});

describe("external agents", () => {
  const resolve = (executor) =>
    resolveAgents(configSchema.parse({ agents: { executor } }), {}).agents.executor;

  it.each([
    ["claude", "claude-agent-acp", "claude"],
    [{ acp: "gemini" }, "gemini --acp", "gemini"],
    [{ acp: "gemini --acp -m pro" }, "gemini --acp -m pro", "gemini"],
    [{ acp: "npx @agentclientprotocol/codex-acp@2" }, "npx @agentclientprotocol/codex-acp@2", "codex"],
    [{ acp: "other --model gemini" }, "other --model gemini", undefined],
    [{ command: "gemini" }, "gemini", undefined],
  ])("takes %j as %s, with the preset %s", (entry, command, preset) => {
    const agent = resolve(entry);
    expect([agent.command, agent.preset]).toEqual([command, preset]);
  });

  it.each([
    [{ acp: "x", command: "y" }, "does not go with acp"],
    [{ model: "google/g", timeout: "1m" }, "does not go with model"],
    [{ env: [] }, "needs one of model, acp and command"],
    [{ command: "x", env: ["GREENBRANCH_GIT_TOKEN"] }, "is never given to an agent"],
    [{ command: "x", login: ["~/../other/key"] }, "must stay inside your home folder"],
    [{ model: "google/g", fallback: "claude" }, "a fallback must be a model"],
  ])("refuses %j", (entry, message) => {
    expect(() => resolve(entry)).toThrow(message);
  });

  it("counts the keys that one is given among the secrets", () => {
    expect(secretVariables({ agent: resolve({ command: "x", env: ["MY_TOKEN", "MY_MODEL"] }) })).toEqual([
      "MY_TOKEN",
    ]);
  });
});
