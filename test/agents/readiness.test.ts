import { describe, expect, test } from "vitest";
import { costOf, tariffOf } from "../../src/agents/prices.ts";
import { endpointOf } from "../../src/agents/providers/endpoint.ts";
import { checkAgents } from "../../src/agents/readiness.ts";
import { resolveAgents } from "../../src/config/agents.ts";
import { SetupError } from "../../src/core/errors.ts";

const model = (name, more = {}) => {
  const [provider, id] = name.split("/");
  return { provider, model: id, fallback: [], ...more };
};
const keys = { ANTHROPIC_API_KEY: "key-a", GOOGLE_API_KEY: "key-g", OPENAI_API_KEY: "key-o" };
const checking = (agent, env) => () => checkAgents({ architect: agent }, env);

describe("checkAgents", () => {
  test.each(Object.entries(keys))("accepts the default agents for %s alone", (name, value) => {
    const env = { [name]: value };
    expect(() => checkAgents(resolveAgents({}, env).agents, env)).not.toThrow();
  });

  test("names every missing key, a fallback's too", () => {
    const check = checking(model("google/gemini-3.8-flash", { fallback: [model("openai/gpt-6.2-sol")] }), {
      OPENAI_API_KEY: " ",
    });
    expect(check).toThrow(SetupError);
    expect(check).toThrow(/GOOGLE_API_KEY or GEMINI_API_KEY.*\n.*OPENAI_API_KEY/);
  });

  test.each(["abc\ndef", '"abcdef"', "Bearer abc", "abc…"])(
    "refuses the key %j without showing it",
    (key) => {
      const check = checking(model("openai/gpt-6.2-sol"), { OPENAI_API_KEY: key });
      expect(check).toThrow(/^OPENAI_API_KEY holds(?!.*abc)/s);
    },
  );

  test.each(["anthropic/claude-next", "google/gemini-3.8-flash-ultra", "openai-compatible/gpt-4o"])(
    "refuses %s until it has a price",
    (name) => {
      const baseUrl = "http://localhost:11434/v1";
      expect(checking(model(name, { baseUrl }), keys)).toThrow("price: { input:");
      expect(checking(model(name, { baseUrl, price: { input: 0, output: 0 } }), keys)).not.toThrow();
    },
  );

  test.each(["localhost:4000", "https://user:pass@proxy/v1"])("refuses the base URL %s", (url) => {
    const check = checking(model("openai/gpt-6.2-sol"), { ...keys, OPENAI_BASE_URL: url });
    expect(check).toThrow("OPENAI_BASE_URL must be a URL");
  });
});

test.each([
  ["anthropic/x", { ANTHROPIC_BASE_URL: "" }, "https://api.anthropic.com/v1"],
  ["anthropic/x", { ANTHROPIC_BASE_URL: "http://proxy/" }, "http://proxy/v1"],
  ["anthropic/x", { ANTHROPIC_BASE_URL: "http://proxy/v1" }, "http://proxy/v1"],
  ["google/x", { GOOGLE_GEMINI_BASE_URL: "http://proxy" }, "http://proxy/v1beta"],
  ["openai/x", { OPENAI_BASE_URL: "http://proxy/v1/" }, "http://proxy/v1"],
])("the endpoint of %s with %j", (name, env, url) => {
  expect(endpointOf(model(name), { ...keys, ...env }).url).toBe(url);
});

describe("prices", () => {
  const cost = (agent, usage) =>
    costOf(tariffOf(agent), { cacheRead: 0, cacheWrite: 0, output: 0, ...usage });

  test("cache reads and writes have their own rates", () => {
    const usage = { input: 1_000_000, cacheRead: 500_000, cacheWrite: 400_000, output: 100_000 };
    expect(cost(model("anthropic/claude-opus-5-5"), usage)).toBeCloseTo(0.4 + 0.1 + 2 + 2);
    expect(cost(model("anthropic/own", { price: { input: 1, output: 10 } }), usage)).toBeCloseTo(
      0.6 + 0.5 + 1,
    );
  });

  test.each([
    ["openai/gpt-6.2-sol", 272_000, [2, 10], [4, 15]],
    ["anthropic/claude-sonnet-4-5-20250929", 200_000, [3, 15], [6, 22.5]],
  ])("%s costs more above %i input tokens", (name, threshold, short, long) => {
    const rates = [threshold, threshold + 1].map(tariffOf(model(name)));
    expect(rates.map(({ input, output }) => [input, output])).toEqual([short, long]);
  });
});
