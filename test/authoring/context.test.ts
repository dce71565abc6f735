import {
  agent,
  approval,
  done,
  exchange,
  fail,
  message,
  metadataOf,
  missingStages,
  parallel,
  response,
  Sent,
  setMetadata,
  stageStatus,
  step,
  workflow,
  z,
} from "greenbranch";
import { call, finish, runWorkflow, testbed } from "greenbranch/testing";
import { expect, it, onTestFinished } from "vitest";

const input = z.object({ answer: z.enum(["success", "partial", "failed"]) });
const doing = (work) =>
  step({ attempts: 1, run: async (context) => ({ outcome: "ok", output: await work(context) }) });

async function bed(options) {
  const made = await testbed(options);
  onTestFinished(made.close);
  return made;
}

const pipeline = workflow("pipeline", {
  input,
  start: "gather",
  steps: {
    gather: doing((context) => setMetadata(context, { goal: "churn", owner: "manager" })),
    wrangle: exchange({
      from: "manager",
      to: "wrangler",
      payload: (run) => ({ task: "acquire", goal: metadataOf(run).goal }),
      async handle({ correlationId }, context) {
        const progress = { sender: "wrangler", recipient: "manager", payload: "halfway", correlationId };
        await context.record(Sent(message({ ...progress, type: "status" })));
        const { answer } = context.input;
        const remarks = { failed: { errors: ["No source."] }, partial: { warnings: ["2% missing."] } }[
          answer
        ];
        return response(answer, { path: "data/clean.csv" }, remarks);
      },
    }),
    explore: doing((context) => ({ source: context.outputs.wrangle.data.path, features: ["age"] })),
    model: doing(async (context) => {
      const missing = missingStages(context, ["wrangle", "explore"]);
      if (missing.length > 0) throw new Error(`Missing: ${missing.join(", ")}`);
      await setMetadata(context, { best: "trees" });
      const statuses = ["wrangle", "model", "constructor"].map((name) => stageStatus(context, name));
      return { statuses, seen: Object.keys(context.outputs), ...context.outputs.explore };
    }),
  },
})
  .at("gather", { next: { ok: "wrangle" } })
  .at("wrangle", { next: { success: "explore", partial: "explore", failed: "model" } })
  .at("explore", { requires: ["wrangle"], next: { ok: "model" } })
  .at("model", { next: { ok: done } });

it.each(["success", "partial"])(
  "passes outputs and metadata down the stages after a response of %s",
  async (answer) => {
    const { result, metadata, stages, messages } = await runWorkflow(pipeline, { input: { answer } });

    expect(result).toMatchObject({ status: "passed", stages: { total: 4, completed: 4, failed: 0 } });
    expect(result.output).toEqual({
      source: "data/clean.csv",
      features: ["age"],
      seen: ["gather", "wrangle", "explore"],
      statuses: ["completed", "running", "pending"],
    });
    expect(metadata).toEqual({ goal: "churn", owner: "manager", best: "trees" });
    expect(stages.wrangle).toMatchObject({ outcome: answer, output: { data: { path: "data/clean.csv" } } });

    const { correlationId, time } = messages[0];
    const warnings = answer === "partial" ? ["2% missing."] : [];
    expect(Date.parse(time)).toBeGreaterThanOrEqual(Date.parse(result.startedAt));
    expect(messages).toMatchObject([
      {
        sender: "manager",
        recipient: "wrangler",
        type: "request",
        payload: { task: "acquire", goal: "churn" },
      },
      { type: "status", correlationId },
      {
        sender: "wrangler",
        recipient: "manager",
        type: "response",
        correlationId,
        payload: { status: answer, errors: [], warnings },
      },
    ]);
  },
);

it("marks a stage as failed by its response or by what it throws, and names the missing dependencies", async () => {
  const { result, messages } = await runWorkflow(pipeline, { input: { answer: "failed" } });
  expect(messages.at(-1)).toMatchObject({ type: "error", payload: { errors: ["No source."] } });
  expect(result).toMatchObject({ status: "failed", stages: { total: 3, completed: 1, failed: 2 } });
  expect(result.stages.list.at(-1)).toMatchObject({
    name: "model",
    error: expect.stringContaining("Missing: wrangle, explore"),
  });
});

it("hands every attempt the same request, and each visit a new one", async () => {
  const ids: string[] = [];
  const ask = exchange({
    from: "a",
    to: "b",
    payload: () => null,
    handle({ correlationId }) {
      if (ids.push(correlationId) === 1) throw new Error("Flaky.");
      return response(ids.length === 2 ? "partial" : "success", null);
    },
  });
  const again = workflow("again", { input: z.object({}), steps: { ask }, start: "ask" }).at("ask", {
    limit: 2,
    next: { success: done, partial: "ask", failed: fail("no", "No.") },
  });
  const { messages } = await runWorkflow(again, { input: {} });
  expect(ids).toHaveLength(3);
  expect(messages.map(({ correlationId }) => correlationId)).toEqual([ids[0], ids[1], ids[2], ids[2]]);
  expect(new Set(ids).size).toBe(2);
});

it("shares the context with branches: an agent that reads the repository, code, and two approvals", async () => {
  const fan = workflow("fan", {
    input: z.object({ file: z.string() }),
    start: "first",
    steps: {
      first: doing((context) => setMetadata(context, { kept: 1, changed: 1 })),
      all: parallel({
        read: agent("reader", {
          prompt: (run) =>
            `Read ${run.input.file} after ${stageStatus(run, "first")}, ${String(metadataOf(run).kept)}`,
          output: z.object({ text: z.string() }),
          outcome: () => "partial",
        }),
        left: doing((context) => setMetadata(context, { changed: 2 })),
        right: doing((context) => setMetadata(context, { added: 3 })),
        legal: approval({ question: "Legal?" }),
        money: approval({ question: "Affordable?" }),
      }),
    },
  })
    .at("first", { next: { ok: "all" } })
    .at("all", { next: { ok: done } });
  const { client, questions } = await bed({
    workflows: [fan],
    files: { "notes.txt": "the secret is rhubarb\n" },
    model: ({ turn, toolResults }) =>
      turn === 0 ? call("read_file", { path: "notes.txt" }) : finish({ text: toolResults[0] }),
  });

  const runId = await client.start(fan, { file: "notes.txt" });
  expect((await client.wait(runId)).reason).toEqual({ code: "approval", message: "Legal?\n\nAffordable?" });
  await expect(client.approve(runId)).rejects.toThrow("--step legal or --step money");
  await client.approve(runId, { step: "money" });
  expect((await client.wait(runId)).reason?.message).toBe("Legal?");
  await client.reject(runId, { notes: "Not yet." });

  expect((await client.wait(runId)).output).toMatchObject({
    read: { text: expect.stringContaining("rhubarb") },
    money: { approved: true, by: "tester" },
    legal: { approved: false, notes: "Not yet." },
  });
  expect(questions[0]).toMatchObject({ agent: "reader", opening: "Read notes.txt after completed, 1" });
  const { metadata, messages, stages } = await client.export(runId);
  expect(metadata).toEqual({ kept: 1, changed: 2, added: 3 });
  expect(stages["all/read"]).toMatchObject({ status: "completed", outcome: "partial" });
  expect(messages).toMatchObject([
    { recipient: "reader" },
    { sender: "reader", payload: { status: "partial" } },
  ]);
});

it("pauses, resumes, cancels and retries through the library, and uses an early approval once", async () => {
  const loop = workflow("loop", {
    input: z.object({}),
    start: "work",
    steps: { work: doing(() => null), ask: approval({ question: "Again?" }) },
  })
    .at("work", { limit: 5, next: { ok: "ask" } })
    .at("ask", { next: { approved: "work", rejected: done } });
  const { client } = await bed({ workflows: [loop] });

  const runId = await client.start(loop, {}, { key: "nightly" });
  expect(await client.start(loop, {}, { key: "nightly" })).toBe(runId);
  expect(await client.start(loop, {})).not.toBe(runId);
  await client.approve(runId);
  await client.approve(runId);
  await client.pause(runId);
  expect((await client.wait(runId)).status).toBe("paused");
  await client.resume(runId);
  expect((await client.wait(runId)).stages.list).toMatchObject([
    { visits: 2 },
    { status: "blocked", visits: 2 },
  ]);

  await client.cancel(runId);
  await expect(client.approve(runId)).rejects.toThrow("it is cancelled");
  await client.retry(runId);
  expect((await client.wait(runId)).reason?.code).toBe("approval");

  const answers = await Promise.allSettled([
    client.reject(runId, { notes: "A" }),
    client.reject(runId, { notes: "B" }),
  ]);
  const taken = ["A", "B"].filter((_, index) => answers[index].status === "fulfilled");
  expect([((await client.wait(runId)).output as any).notes]).toEqual(taken);
});
