import * as fc from "fast-check";
import { expect, test } from "vitest";
import { finish, read, reply } from "../support/models.ts";
import { claude, gemini, inOrder, setUp } from "./harness.ts";

test("a call is recorded with its tokens and what they cost", async () => {
  const usage = { input: 1000, cached: 600, cacheWrite: 300, output: 50 };
  const { runAs } = await setUp(() => ({ calls: [finish()], usage }));
  const { calls, account } = await runAs();
  const costUsd = (100 * 4 + 600 * 0.2 + 300 * 5 + 50 * 20) / 1e6;
  expect(calls).toEqual([
    {
      role: "executor",
      ...claude,
      inputTokens: 1000,
      cachedTokens: 600,
      outputTokens: 50,
      costUsd,
      durationMs: expect.any(Number),
      outcome: "ok",
    },
  ]);
  expect(account).toEqual({ spentUsd: costUsd, heldUsd: 0 });
});

test("a small cap lowers the output limit, blocks with its figures, and can be raised", async () => {
  const { runAs, retry, requests } = await setUp(({ turn, maxOutputTokens }) =>
    turn === 0 ? { calls: [read("a.txt")], usage: { output: maxOutputTokens } } : reply(finish()),
  );
  const blocked = await runAs(claude, 0.5);
  expect(requests.map(({ maxOutputTokens }) => maxOutputTokens < 25_000)).toEqual([true]);
  expect(blocked).toMatchObject({ status: "blocked", reason: { code: "budget" } });
  expect(blocked.reason.message).toMatch(/\$0\.50 cap.*\$0\.4\d is spent.*--retry --max-cost 2\./);

  expect((await retry(blocked, { maxCostUsd: 2, input: gemini })).status).toBe("passed");
  expect(requests[1]).toMatchObject({ provider: "google", turn: 1, maxOutputTokens: 32_000 });
});

test("Gemini is asked for no more than one request gives", async () => {
  const { runAs, requests } = await setUp(() => reply(finish()));
  await runAs({ ...gemini, maxOutputTokens: 500_000 });
  expect(requests).toMatchObject([{ maxOutputTokens: 65_536 }]);
});

test("a reply with no usage is charged its worst case", async () => {
  const { runAs } = await setUp(() => ({ calls: [finish()], usage: null }));
  const { calls } = await runAs({ ...gemini, price: { input: 0, output: 10 }, maxOutputTokens: 5000 });
  expect(calls).toMatchObject([{ outcome: "ok", estimated: true, costUsd: 0.05 }]);
});

test("after a cut-off reply, the rest of the budget is not spent on a shorter one", async () => {
  const { runAs, requests } = await setUp(() => ({ fault: "length" }));
  expect((await runAs(claude, 1)).reason.code).toBe("budget");
  expect(requests).toHaveLength(1);
});

test("the dearest bill that a provider could send never passes the cap", async () => {
  let script;
  const { runAs } = await setUp((request) => script(request), {
    files: { "big.txt": "é😀x\n".repeat(1500) },
  });
  const turn = fc.record({
    outputShare: fc.constantFrom(0.01, 0.2, 1),
    fault: fc.constantFrom(undefined, undefined, undefined, "cut", "length"),
    path: fc.constantFrom("a.txt", "big.txt"),
  });
  const property = fc.property(
    fc.integer({ min: 5, max: 300 }),
    fc.array(turn, { minLength: 8 }),
    async (cents, turns) => {
      let billed = 0;
      const answers = turns.map(({ outputShare, fault, path }) => ({ text, maxOutputTokens }) => {
        const input = Buffer.byteLength(text);
        const output = Math.ceil(maxOutputTokens * outputShare);
        billed += (input * 5 + output * 20) / 1e6;
        return { calls: [read(path)], fault, usage: { input, cacheWrite: input, output } };
      });
      script = inOrder(...answers, { status: 401 });
      const { account } = await runAs(claude, cents / 100);
      expect(billed).toBeLessThanOrEqual(account.spentUsd + 1e-8);
      expect(account.spentUsd).toBeLessThanOrEqual(cents / 100);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 12 });
});
