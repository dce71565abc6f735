import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { Replied } from "../../src/agents/facts.ts";
import { checkProgress } from "../../src/agents/progress.ts";
import { block } from "../../src/core/results.ts";
import { call, edit, finish, read, rejection, reply, run, write } from "../support/models.ts";
import { claude, gemini, gpt, inOrder, local, SECRET, setUp } from "./harness.ts";

const historyOf = ({ body }) => body.messages ?? body.contents ?? body.input;

test("every provider reads, edits and finishes, in a history that only grows", async () => {
  const turns = [
    { thinking: "Look first.", text: "Reading.", calls: [read("a.txt")] },
    reply(edit("a.txt", "two", "2"), run("cat a.txt")),
    reply(finish({ summary: "Changed." }), write("b.txt", "b")),
  ];
  const { runAs, requests } = await setUp(({ turn }) => turns[turn]);
  for (const agent of [claude, gemini, gpt, local]) {
    const result = await runAs(agent);
    expect(result).toMatchObject({ status: "passed", output: { summary: "Changed." } });
    expect([result.file("a.txt"), result.file("b.txt")]).toEqual(["one\n2", "b"]);
    expect(result.log).toEqual([
      "read_file a.txt",
      "edit_file a.txt, run_command cat a.txt",
      "finish, write_file b.txt",
    ]);
    expect(result.facts.filter(({ name }) => name === "agent.snapshot")).toHaveLength(2);

    const [, second, third] = requests.splice(0);
    expect(second).toMatchObject({ step: "implement", toolResults: ["1\tone\n2\ttwo"] });
    expect(third.toolResults[1]).toBe("Exit code 0.\none\n2");
    expect(historyOf(third).slice(0, historyOf(second).length)).toEqual(historyOf(second));
    expect(second.text.includes("signature-r1")).toBe(agent !== local);
  }
});

test("an agent that only reads gets no editing tools and leaves the tree as it was", async () => {
  const { runAs, requests, repo } = await setUp(() => reply(finish()), { edits: false });
  expect((await runAs()).tree).toBe(repo.git("rev-parse", "HEAD^{tree}"));
  expect(requests[0].tools).toEqual(["read_file", "list_files", "search", "finish"]);
});

describe("on resuming", () => {
  test("pending calls run on the saved files, and no reply, prompt or preparation is repeated", async () => {
    const prompt = vi.fn(async () => ({ system: "System", user: `Made at ${performance.now()}` }));
    const prepare = vi.fn(async ({ root }) => writeFileSync(join(root, "prepared.txt"), "yes"));
    const pauseThen = (answer) => async () => {
      await engine.pause(await id, "test");
      return answer;
    };
    const { engine, begin, settled, resume, requests } = await setUp(
      inOrder(
        reply(edit("a.txt", "one", "one more"), read("a.txt", { limit: 1 })),
        pauseThen(reply(edit("a.txt", "more", "more and more"))),
        reply(write("a.txt", "lost")),
        reply(finish()),
      ),
      { prompt, prepare },
    );
    const id = begin();
    await vi.waitUntil(async () => (await settled(await id)).calls.length === 2, { timeout: 60_000 });
    expect((await settled(await id)).log).toHaveLength(1);

    const result = await resume({ id: await id });
    expect([result.file("a.txt"), result.file("prepared.txt")]).toEqual(["one more and more\ntwo", "yes"]);
    expect(requests.map(({ turn }) => turn)).toEqual([0, 1, 2, 3]);
    expect(historyOf(requests[2]).slice(0, 3)).toEqual(historyOf(requests[1]));
    expect(requests[3].toolResults[0]).toContain("only part of a.txt");
    expect([prompt.mock.calls.length, prepare.mock.calls.length]).toEqual([1, 1]);
  });

  test("a call that was interrupted is charged its worst case and made again", async () => {
    const interrupt = async () => {
      await engine.pause(await id, "test", { atOnce: true });
      return { fault: "stall" };
    };
    const { engine, begin, settled, resume, requests } = await setUp(inOrder(interrupt, reply(finish())));
    const id = begin();
    await vi.waitUntil(async () => (await settled(await id)).calls.length === 1, { timeout: 60_000 });
    const { calls, status } = await resume({ id: await id });
    expect(status).toBe("passed");
    expect(calls).toMatchObject([{ outcome: "aborted", estimated: true }, { outcome: "ok" }]);
    expect(calls[0].costUsd).toBeGreaterThan(0.64);
    expect(requests[1].text).toBe(requests[0].text);
  });

  test("a preparation that halted runs again, before any call", async () => {
    const prepare = vi.fn().mockResolvedValueOnce(block("dependency", "No such package."));
    const { runAs, retry, requests } = await setUp(() => reply(finish()), { prepare });
    const blocked = await runAs();
    expect([blocked.reason.code, requests.length]).toEqual(["dependency", 0]);
    expect((await retry(blocked)).status).toBe("passed");
  });
});

describe("an agent that gets nowhere", () => {
  test("is told what is wrong with its answer or call", async () => {
    const { runAs, requests } = await setUp(
      inOrder(
        reply(finish({ summary: 1 })),
        reply(call("read_file", '{"path": "a.t'), call("no such tool")),
        { thinking: "Hm." },
        { text: "Shall I go on?" },
        reply(finish()),
      ),
    );
    expect((await runAs()).status).toBe("passed");
    expect(requests[1].toolResults[0]).toMatch(/expected string.*summary/s);
    expect(requests[2].toolResults).toEqual([
      expect.stringContaining("path"),
      expect.stringContaining("no tool named"),
    ]);
    expect(requests[4].lastPrompt).toContain("call `finish`");
    expect(historyOf(requests[4]).filter(({ role }) => role === "assistant")).toHaveLength(3);
  });

  test.each([
    ["never calls finish", () => ({ text: "Done." }), 4, "did not call finish"],
    ["answers wrongly", ({ turn }) => reply(finish({ summary: turn })), 5, "could not be accepted"],
    ["repeats a call", () => reply(read("a.txt")), 5, "repeating the same calls"],
    ["repeats a cycle", ({ turn }) => reply(read(`${turn % 2}.txt`)), 10, "repeating the same calls"],
    ["reaches the output limit", () => ({ calls: [finish()], fault: "length" }), 4, "output limit"],
  ])("fails if it %s, and has as many chances after a retry", async (_, script, calls, message) => {
    const { runAs, retry, requests } = await setUp(script);
    const failed = await runAs(gemini);
    expect(failed).toMatchObject({ status: "failed", reason: { code: "no-progress" } });
    expect(failed.reason.message).toContain(message);
    expect(requests).toHaveLength(calls);
    await retry(failed);
    expect(requests).toHaveLength(calls * 2);
  });

  test("fails after 300 turns, however varied", () => {
    const turns = (count) => Array(count).fill(Replied({ model: "any", parts: [], tokens: null }));
    expect(checkProgress(turns(299), "executor")).toBeUndefined();
    expect(checkProgress(turns(300), "executor").reason.code).toBe("no-progress");
  });

  test("is warned before it is stopped", async () => {
    const { runAs, requests } = await setUp(({ toolResults }) =>
      reply(toolResults[0]?.includes("Warning") ? finish() : read("a.txt")),
    );
    expect((await runAs()).status).toBe("passed");
    expect(requests).toHaveLength(4);
  });
});

describe("a context overflow", () => {
  const tooLong = rejection(400, "prompt is too long: 1000001 tokens > 1000000 maximum");

  test("starts a short conversation that knows what was done", async () => {
    const { runAs, requests } = await setUp(
      inOrder(
        { text: "b.txt is done.", calls: [write("b.txt", "b\n".repeat(50_000))] },
        tooLong,
        reply(finish()),
      ),
    );
    expect((await runAs()).file("b.txt")).toHaveLength(99_999);
    expect(requests[2].turn).toBe(0);
    expect(requests[2].prompt).toMatch(
      /^Task-1: Change a.txt.*added b.txt.*write_file b.txt.*b.txt is done/s,
    );
    expect(requests[2].prompt.length).toBeLessThan(1000);
  });

  test("blocks when the prompt alone does not fit", async () => {
    const { runAs, requests } = await setUp(inOrder(reply(read("a.txt")), tooLong));
    expect((await runAs()).reason).toEqual({
      code: "provider",
      isolated: true,
      message: expect.stringContaining("larger context"),
    });
    expect(requests).toHaveLength(3);
  });
});

test("no secret reaches the journal or a prompt, and clean reasoning keeps its signature", async () => {
  const [head, tail] = [SECRET.slice(0, 5), SECRET.slice(5)];
  const { runAs, retry, engine, requests, repo } = await setUp(
    inOrder(
      {
        thinking: "Harmless.",
        text: SECRET,
        calls: [run(`echo "${head}""${tail}"`), write("b.txt", SECRET)],
      },
      { thinking: `It is ${SECRET}`, calls: [read("a.txt")] },
      ({ headers }) => rejection(401, `Incorrect key: ${headers["x-api-key"]}`),
      reply(finish({ summary: SECRET })),
    ),
    { prompt: async () => ({ system: SECRET, user: SECRET }) },
  );
  const blocked = await runAs();
  expect(blocked.reason.message).toMatch(/HTTP 401: Incorrect key: \[redacted\].*ANTHROPIC_API_KEY/);
  const result = await retry(blocked);
  expect([result.output.summary, result.file("b.txt")]).toEqual(["[redacted]", "[redacted]"]);
  const everything = JSON.stringify([await engine.events(result.id), requests.map(({ text }) => text)]);
  expect(everything).not.toContain(SECRET);
  expect(everything).not.toContain(repo.env.ANTHROPIC_API_KEY);
  expect(requests[3].text.match(/signature-r\d/g)).toEqual(["signature-r1"]);
});
