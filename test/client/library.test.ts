import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { agent, done, step, workflow, z } from "greenbranch";
import { finish, testbed, write } from "greenbranch/testing";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";

async function bed(options) {
  const made = await testbed(options);
  onTestFinished(made.close);
  /** Changes the working tree's config while the client stays open. */
  const configure = async (changes) => {
    const config = parse(await made.git("show", "HEAD:greenbranch.yaml"));
    writeFileSync(join(made.root, "greenbranch.yaml"), JSON.stringify({ ...config, ...changes }));
  };
  return { ...made, configure };
}

const oneStep = (name, only) =>
  workflow(name, { input: z.looseObject({}), steps: { only }, start: "only" }).at("only", {
    next: { ok: done },
  });
const idle = oneStep("idle", step({ run: () => ({ outcome: "ok", output: null }) }));

it("stores no secret, no huge input and no cap that would not hold", async () => {
  const key = 'a-dummy-key-with-a-"quote"';
  const { client, configure } = await bed({ workflows: [idle], env: { OPENAI_API_KEY: key } });
  await expect(client.start(idle, { deep: [{ key }] })).rejects.toThrow("holds a key");
  await expect(client.start(idle, { text: "x".repeat(1e6) })).rejects.toThrow("limit of 1 MB");
  for (const overrides of [{ maxCostUsd: NaN }, { maxCostUsd: Infinity }, { maxCost: 1 }] as any[]) {
    await expect(client.start(idle, {}, { overrides })).rejects.toThrow("maxCost");
    await expect(client.submit("Add a file", { overrides })).rejects.toThrow("maxCost");
  }
  expect((await client.overview()).runs).toEqual([]);

  await configure({ limits: { maxCostUsd: 2 } });
  expect((await client.result(await client.start(idle, {}))).budget.maxCostUsd).toBe(2);
});

it("cleans several pages of runs, and keeps the base that an unfinished run's agent is to read", async () => {
  const ask = oneStep("ask", agent("reader", { prompt: () => "Read.", output: z.object({}) }));
  const { client, git } = await bed({ workflows: [idle, ask] });
  const open = await client.start(ask, {});
  const old = await Promise.all(Array.from({ length: 110 }, () => client.start(idle, {})));
  await Promise.all(old.map((runId) => client.cancel(runId)));

  expect(await client.clean({ remove: true, force: true })).toEqual([]);
  const removed = await client.clean({ remove: true, force: true, olderThanDays: 0 });
  expect(removed.map(({ name }) => name).sort()).toEqual(old.sort());
  expect((await client.overview()).runs).toMatchObject([{ runId: open }]);
  expect(await git("for-each-ref", "refs/greenbranch")).toContain("/bases/");
});

it("blocks a pilot whose green branches fail together, and retries it with today's config", async () => {
  const design = { problem: "P", solution: "S", implementation: "I", testing: "T", complexity: "low" };
  const { client, configure, questions } = await bed({
    files: {
      "PLAN.md": ["Left", "Right", "Other"]
        .map((name, index) => `## Task-${index + 1}: ${name}\n`)
        .join("\n"),
    },
    config: { gates: { check: "! { test -e Task-1.txt && test -e Task-2.txt; }" }, coverage: false },
    model({ opening, turn, finishFields }) {
      if (finishFields.includes("confidence"))
        return finish({
          ...design,
          title: "It",
          acceptanceCriteria: ["A"],
          dependencies: [],
          confidence: 0.9,
        });
      if (finishFields.includes("approval"))
        return finish({ approval: true, feedback: "Good.", suggestions: [] });
      return turn === 0
        ? write(`${/Task-\d/.exec(opening)![0]}.txt`, "work\n")
        : finish({ summary: "Done." });
    },
  });
  const summary = await client.pilot(["Task-1", "Task-2"]);
  expect(summary).toMatchObject({ status: "blocked", reason: { code: "rehearsal" }, passed: 2 });
  expect(await client.result(summary.runId)).toMatchObject({ status: "blocked", success: false });

  const asked = questions.length;
  await configure({ gates: { check: "true" } });
  await client.retry(summary.runId);
  expect((await client.wait(summary.runId)).status).toBe("passed");
  expect(questions).toHaveLength(asked);
});
