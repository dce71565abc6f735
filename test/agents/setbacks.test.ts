import { describe, expect, test, vi } from "vitest";
import { finish, rateLimit, read, rejection, reply, write } from "../support/models.ts";
import { claude, gemini, gpt, inOrder, setUp } from "./harness.ts";

const done = reply(finish());
const dailyQuota = rejection(429, "Quota exceeded", {
  details: [{ violations: [{ quotaId: "RequestsPerDay" }] }],
});
const spendCap = rejection(429, "No quota", { code: "insufficient_quota" });
const outcomes = ({ calls }) => calls.map(({ outcome }) => outcome);
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 5 });

test("passing faults are retried, and the calls of a broken reply never run", async () => {
  const broken = (fault) => ({ calls: [write("bad.txt", "bad")], fault });
  const faults = [{ status: 529 }, ...["cut", "reset", "error", "length", "malformed"].map(broken)];
  const { runAs, repo } = await setUp(inOrder(...faults, done));
  const result = await runAs(gemini);
  expect(outcomes(result)).toEqual([...Array(4).fill("unavailable"), "length", "malformed", "ok"]);
  expect(result.tree).toBe(repo.git("rev-parse", "HEAD^{tree}"));
});

test.each([
  ["a bad key", { status: 401 }, 1],
  ["an empty account", rejection(400, "Your credit balance is too low"), 1],
  ["a spend cap", spendCap, 1],
  ["a refusal", { fault: "refusal" }, 1],
  ["malformed calls", { fault: "malformed" }, 4],
  ["streams that always break", { fault: "cut" }, 6],
])("%s blocks, and a retry goes on", async (_, fault, calls) => {
  const { runAs, retry, requests } = await setUp(inOrder(...Array(calls).fill(fault), done));
  const blocked = await runAs(gemini);
  expect(blocked).toMatchObject({ status: "blocked", reason: { code: "provider" } });
  expect(requests).toHaveLength(calls);
  expect((await retry(blocked)).status).toBe("passed");
});

test("a long outage is waited out with growing pauses, costs nothing and finally blocks", async () => {
  const { runAs } = await setUp(() => ({ status: 503 }), { patience: { longestPauseMs: 20, giveUpMs: 60 } });
  const { reason, facts, account } = await runAs();
  expect(reason).toEqual({ code: "provider", message: expect.stringContaining("is unavailable (HTTP 503") });
  const pauses = facts.filter(({ name }) => name === "agent.setback").map(({ data }) => data.pause?.ms);
  expect(pauses).toEqual([5, 5, 10, 20, 20, undefined]);
  expect(account).toEqual({ spentUsd: 0, heldUsd: 0 });
});

describe("a rate limit", () => {
  test("frees the worker and holds back every run on that provider, but no other", async () => {
    const { begin, runAs, requests, waits } = await setUp(inOrder(rateLimit(100), done));
    const before = Date.now();
    await begin({ ...claude, fallback: [gpt] });
    await until(() => waits.length === 1);
    await begin({ ...claude, model: "claude-sonnet-5-5" });
    await until(() => waits.length === 2);
    expect(waits[0].until).toBeGreaterThanOrEqual(before + 100_000);
    expect(waits[1]).toEqual(waits[0]);
    expect((await runAs(gemini)).status).toBe("passed");
    expect(requests.map(({ provider }) => provider)).toEqual(["anthropic", "google"]);
  });

  test("ends at its stated time, with the same model", async () => {
    const { runAs, requests } = await setUp(inOrder(rateLimit(0.05), done));
    expect(outcomes(await runAs({ ...claude, fallback: [gpt] }))).toEqual(["rate-limit", "ok"]);
    expect(requests[1].text).toBe(requests[0].text);
  });

  test("that is daily lasts until midnight in California", async () => {
    const { begin, waits } = await setUp(() => dailyQuota);
    await begin(gemini);
    await until(() => waits.length === 1);
    const time = new Date(waits[0].until).toLocaleTimeString("en-GB", { timeZone: "America/Los_Angeles" });
    // An hour out on the two days when the clocks change.
    expect(time).toMatch(/^(00|01|23):00:0/);
  });
});

describe("a fallback", () => {
  test.each([
    ["an outage", claude, gemini, { status: 529 }, 6],
    ["a daily quota", gemini, gpt, dailyQuota, 1],
    ["a spend cap", gpt, claude, spendCap, 1],
    ["a long rate limit", gemini, claude, rateLimit(3600), 1],
  ])("takes over on %s, with a history of its own", async (_, first, second, fault, failures) => {
    const { runAs, requests } = await setUp(
      ({ provider, turn }) => {
        if (turn === 0) return { thinking: "Private thoughts.", calls: [write("b.txt", "b"), read("a.txt")] };
        if (provider === first.provider) return fault;
        return turn === 1 ? reply(read("b.txt")) : done;
      },
      { patience: { firstPauseMs: 1000 } },
    );
    const result = await runAs({ ...first, fallback: [second] });
    expect(result.file("b.txt")).toBe("b");
    expect(result.calls.map(({ model }) => model)).toEqual([
      ...Array(1 + failures).fill(first.model),
      second.model,
      second.model,
    ]);
    const handover = requests.at(-2);
    expect(handover.toolResults).toHaveLength(2);
    expect(handover.text).not.toMatch(/signature-r|Private thoughts|call_r1/);
    expect(result.log).toContainEqual(expect.stringContaining(`switching to ${second.provider}/`));
  });

  test("that has no quota hands back to a first model that has recovered", async () => {
    const first = inOrder(...Array(6).fill({ status: 503 }), done);
    const { runAs } = await setUp((request) => (request.provider === "openai" ? spendCap : first(request)), {
      patience: { firstPauseMs: 1000 },
    });
    expect(outcomes(await runAs({ ...claude, fallback: [gpt] })).slice(6)).toEqual(["spend-cap", "ok"]);
  });

  test("does not hide a bad key", async () => {
    const { runAs, requests } = await setUp(() => ({ status: 401 }));
    expect((await runAs({ ...claude, fallback: [gpt] })).status).toBe("blocked");
    expect(requests).toHaveLength(1);
  });
});
