import { once } from "node:events";
import { createServer } from "node:http";
import { connect as dial } from "node:net";
import { LLMock } from "@copilotkit/aimock";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/agents/providers/connect.ts";
import { endpointOf } from "../../src/agents/providers/endpoint.ts";
import { streamAnswer } from "../../src/agents/providers/stream.ts";
import { readFile } from "../../src/agents/tools/read.ts";
import { rateLimit, read, rejection, reply, startModels } from "../support/models.ts";

const PROVIDERS = ["anthropic", "google", "openai", "openai-compatible"];
const MODELS = { anthropic: "claude-opus-5-5", google: "gemini-3.8-flash", openai: "gpt-6.2-sol" };

async function askAt(url, provider, limits = {}, env = {}) {
  const baseUrl = provider.startsWith("openai") ? `${url}/v1` : url;
  const model = { provider, model: MODELS[provider] ?? "local", baseUrl, apiKeyEnv: "KEY" };
  return streamAnswer(
    await connect(model, endpointOf(model, { KEY: "dummy-key", ...env })),
    { system: "Be brief.", messages: [{ role: "user", content: "Read a.txt" }], tools: [readFile] },
    {
      maxOutputTokens: 1234,
      stallMs: 60_000,
      callMs: 60_000,
      signal: new AbortController().signal,
      ...limits,
    },
  );
}

async function ask(provider, answer, limits) {
  const models = await startModels(() => answer);
  onTestFinished(models.close);
  return { ...(await askAt(models.url, provider, limits)), requests: models.requests };
}

const calledRead = expect.objectContaining({ toolName: "read_file", input: { path: "a.txt" } });

describe.each(PROVIDERS)("%s", (provider) => {
  test("streams a reply with its usage", async () => {
    const usage = { input: 100, cached: 60, output: 7 };
    const answer = await ask(provider, { text: "Reading.", calls: [read("a.txt")], usage });
    expect(answer).toMatchObject({
      outcome: "ok",
      parts: [{ text: "Reading." }, calledRead],
      usage: { input: 100, cacheRead: 60, output: 7 },
      requests: [{ provider, system: "Be brief.", prompt: "Read a.txt", maxOutputTokens: 1234 }],
    });
    expect(Object.values(answer.requests[0].headers).join()).toContain("dummy-key");
  });

  test("understands an independent server", async () => {
    const server = new LLMock({ port: 0, host: "127.0.0.1" });
    server.onMessage("Read a.txt", { toolCalls: [{ name: "read_file", arguments: '{"path":"a.txt"}' }] });
    const url = await server.start();
    onTestFinished(() => server.stop());
    expect(await askAt(url, provider)).toMatchObject({
      outcome: "ok",
      parts: expect.arrayContaining([calledRead]),
    });
  });

  test.each(["cut", "reset", "error"])("discards the calls of a stream that ends with %s", async (fault) => {
    const answer = await ask(provider, { calls: [read("a.txt")], fault });
    expect(answer).toMatchObject({ outcome: "unavailable", billable: true, requests: [{}] });
    expect(answer.usage).toBeUndefined();
  });

  test.each(["hang", "stall"])("times out on a %s", async (fault) => {
    const answer = await ask(provider, { calls: [read("a.txt")], fault }, { stallMs: 50 });
    expect(answer).toMatchObject({
      outcome: "unavailable",
      detail: "nothing arrived for 50ms",
      billable: true,
    });
  });

  test.each(["length", "refusal"])("reports %s with the usage", async (fault) => {
    const answer = await ask(provider, { calls: [read("a.txt")], fault, usage: { output: 9 } });
    expect(answer).toMatchObject({ outcome: fault, usage: { output: 9 } });
  });

  test("does not take missing usage for zero", async () => {
    expect(await ask(provider, { ...reply(read("a.txt")), usage: null })).toMatchObject({
      outcome: "ok",
      usage: undefined,
    });
  });

  test("does not retry an address that answers with a web page", async () => {
    const page = { status: 200, headers: { "content-type": "text/html" }, body: "<p>Sign in</p>" };
    expect(await ask(provider, page)).toMatchObject({
      outcome: "rejected",
      detail: expect.stringContaining("base URL"),
    });
  });

  test("a refused connection costs nothing", async () => {
    const models = await startModels(() => reply());
    await models.close();
    expect(await askAt(models.url, provider)).toMatchObject({ outcome: "unavailable", billable: false });
  });
});

const quota = (violation, message = "You exceeded your current quota.") =>
  rejection(429, message, {
    details: [{ violations: [violation] }, { "@type": "google.rpc.RetryInfo", retryDelay: "34.4s" }],
  });

test.each([
  ["anthropic", rateLimit(7), { outcome: "rate-limit", retryAfterMs: 7000 }],
  [
    "openai",
    { status: 429, headers: { "retry-after-ms": "250" } },
    { outcome: "rate-limit", retryAfterMs: 250 },
  ],
  ["openai", { status: 429 }, { outcome: "rate-limit", retryAfterMs: undefined }],
  ["google", quota({ quotaId: "RequestsPerMinute" }), { outcome: "rate-limit", retryAfterMs: 34_400 }],
  ["google", quota({ quotaId: "RequestsPerDayPerProject" }), { outcome: "daily-quota" }],
  ["google", quota({ quotaId: "RequestsPerDay", quotaValue: "0" }), { outcome: "spend-cap" }],
  [
    "google",
    quota({ quotaId: "RequestsPerDay" }, "Quota exceeded, limit: 0, model: x"),
    { outcome: "spend-cap" },
  ],
  ["openai", rejection(429, "No quota", { code: "insufficient_quota" }), { outcome: "spend-cap" }],
  [
    "anthropic",
    rejection(429, "Usage limits", { details: { error_code: "enforced_spend_limit_reached" } }),
    { outcome: "spend-cap" },
  ],
  ["anthropic", { status: 529 }, { outcome: "unavailable" }],
  ["google", { status: 502, body: "<html>Bad gateway</html>" }, { outcome: "unavailable" }],
  ["anthropic", rejection(400, "Your credit balance is too low"), { outcome: "rejected" }],
  ["openai-compatible", { status: 402 }, { outcome: "rejected" }],
  ["anthropic", { status: 307, headers: { location: "/v1/messages" } }, { outcome: "rejected" }],
  ["openai", { status: 401 }, { outcome: "rejected" }],
  [
    "anthropic",
    rejection(400, "prompt is too long: 1000001 tokens > 1000000 maximum"),
    { outcome: "overflow" },
  ],
  ["anthropic", { status: 413 }, { outcome: "overflow" }],
  ["google", rejection(400, "The input token count (9) exceeds the maximum (8)."), { outcome: "overflow" }],
  ["openai", rejection(400, "Too long", { code: "context_length_exceeded" }), { outcome: "overflow" }],
])("%s: %j", async (provider, answer, expected) => {
  expect(await ask(provider, answer)).toMatchObject({ ...expected, billable: false, requests: [{}] });
});

test("reads a retry-after date", async () => {
  const headers = { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() };
  expect((await ask("anthropic", { status: 429, headers })).retryAfterMs / 3_600_000).toBeCloseTo(1, 1);
});

test("a model's prose is never taken for an error", async () => {
  const answer = await ask("anthropic", {
    text: "429 rate_limit_error insufficient_quota: prompt is too long",
  });
  expect(answer.outcome).toBe("ok");
});

test("a reply that never ends meets the deadline", async () => {
  const answer = await ask("anthropic", { fault: "stall" }, { callMs: 50 });
  expect(answer.detail).toBe("the reply was still unfinished after 50ms");
});

test("Anthropic is asked to cache, and OpenAI not to store", async () => {
  const [anthropic] = (await ask("anthropic", reply())).requests;
  const cache_control = { type: "ephemeral" };
  expect(anthropic.body).toMatchObject({ cache_control, system: [{ cache_control }] });
  const [openai] = (await ask("openai", reply())).requests;
  expect(openai.body).toMatchObject({ store: false, tools: [{ strict: false }] });
});

test("Gemini is told of numeric bounds", async () => {
  const [{ body }] = (await ask("google", reply())).requests;
  const { limit } = body.tools[0].functionDeclarations[0].parametersJsonSchema.properties;
  expect(limit.minimum).toBe(1);
});

test("goes through a proxy unless the model is on loopback, and is not charged when it refuses", async () => {
  const models = await startModels(() => reply(read("a.txt")));
  onTestFinished(models.close);
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push(url);
    if (!headers["proxy-authorization"]) return void socket.end("HTTP/1.1 407 Who are you\r\n\r\n");
    const upstream = dial(Number(new URL(models.url).port), "127.0.0.1");
    onTestFinished(() => void [socket, upstream].map((end) => end.destroy()));
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(upstream).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${proxy.address().port}`;
  const through = (url, env) => askAt(url, "anthropic", {}, env);

  const answer = await through("http://model.invalid", { HTTP_PROXY: `http://ada:word@${address}` });
  expect(answer).toMatchObject({ outcome: "ok", parts: [calledRead] });
  expect(await through(models.url, { HTTP_PROXY: address })).toMatchObject({ outcome: "ok" });
  expect(await through("https://model.invalid", { https_proxy: address })).toMatchObject({
    outcome: "rejected",
    status: 407,
    billable: false,
  });
  expect(tunnels).toEqual(["model.invalid:80", "model.invalid:443"]);
  await expect(through("https://model.invalid", { HTTPS_PROXY: "socks5://a" })).rejects.toThrow(
    "HTTPS_PROXY must be",
  );
});
