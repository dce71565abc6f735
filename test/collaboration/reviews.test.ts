import { expect, it } from "vitest";
import { z } from "zod";
import { followRun } from "../../src/client/follow.ts";
import { submitTask } from "../../src/client/submit.ts";
import { agent, Assignment, deliver, done, gate, review, statusOf, workflow } from "../../src/index.ts";
import { finish, read, rejection, reply, verdict } from "../support/models.ts";
import { doubling, quickGates } from "../support/sample.ts";
import { collaborating, delivering, meeting, model, roleOf } from "./support.ts";

const asked = { from: "developer", subject: "The portal" };
const [yes, no] = [{ approval: true }, { approval: false, feedback: "No error handling." }];

it("is decided as soon as the count is reached, by named reviewers who vote once", async () => {
  const { cli, reviews, messages } = await collaborating({ config: null });
  const { id, version } = await reviews.request({
    ...asked,
    reviewers: ["architect", "tester", "pm"],
    minApprovals: 2,
  });
  const vote = (name, ...flags) => cli("review", "submit", id, "--agent", name, ...flags, "--json");

  expect((await vote("architect", "--approve", "--suggestions", "Add a cache")).json.status).toBe("pending");
  expect(await vote("pm")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--approve or --reject"),
  });
  await expect(reviews.submit(id, "architect", yes)).rejects.toThrow("has already voted");
  await expect(reviews.submit(id, "intern", yes)).rejects.toThrow("is not a reviewer");
  expect(await reviews.submit(id, "tester", yes)).toMatchObject({
    status: "approved",
    votes: [{ reviewer: "architect", suggestions: ["Add a cache"], version }, { reviewer: "tester" }],
  });
  await expect(reviews.submit(id, "pm", no)).rejects.toThrow("already approved");
  expect((await messages(id)).map(({ type, sender }) => `${type} ${sender}`)).toEqual([
    ...Array(3).fill("request developer"),
    "response architect",
    "response tester",
  ]);
});

it("is rejected once the count is out of reach, which fails it only if it blocks", async () => {
  const { reviews, project, cli } = await collaborating();
  const outcomes = [];
  for (const blocking of [true, false]) {
    const { id } = await reviews.request({ ...asked, reviewers: ["a", "b", "c"], minApprovals: 2, blocking });
    expect((await reviews.submit(id, "a", no)).status).toBe("pending");
    expect(await reviews.waiting()).toMatchObject([{ id, awaiting: ["b", "c"] }]);
    expect((await reviews.submit(id, "b", no)).status).toBe("rejected");
    outcomes.push([statusOf((await project.engine.find(id))!), (await cli("review", "wait", id)).code]);
  }
  expect(outcomes).toEqual([
    ["failed", 1],
    ["passed", 0],
  ]);
  await expect(reviews.request({ ...asked, reviewers: ["a"], minApprovals: 2 })).rejects.toThrow("from 1 to");
  await expect(reviews.request({ ...asked, reviewers: ["a", "a"] })).rejects.toThrow("named twice");
});

it("ties each vote to the version that it saw", async () => {
  const { reviews, save } = await collaborating();
  const first = await reviews.request({ ...asked, reviewers: ["a", "b"], artifacts: ["PLAN.md"] });
  await reviews.submit(first.id, "a", yes);
  save({ "PLAN.md": "Rewritten." });
  const second = await reviews.revise(first.id, { artifacts: ["PLAN.md"] });
  expect(second).toMatchObject({ votes: [], awaiting: ["a", "b"] });
  await expect(reviews.submit(first.id, "b", { ...yes, version: first.version })).rejects.toThrow(
    "Look at it again",
  );
  expect((await reviews.submit(first.id, "b", { ...yes, version: second.version })).status).toBe("pending");
  const racing = await Promise.allSettled([
    reviews.submit(first.id, "a", yes),
    reviews.submit(first.id, "a", yes),
  ]);
  expect(racing.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  await expect(reviews.revise(first.id, {})).rejects.toThrow("already approved");
});

it("asks its models at the same time, and cancels the one that is no longer needed", async () => {
  const allAtWork = meeting(3);
  const { reviews, project, models, save } = await collaborating({
    config: { agents: { security: model, tester: model, slow: model } },
    async script(request) {
      if (request.turn > 0) return reply(finish(verdict({ feedback: request.toolResults.join() })));
      await allAtWork();
      return roleOf(request) === "slow" ? { fault: "hang" } : reply(read("portal.md"));
    },
  });
  save({ "portal.md": "Escapes every query." });
  const panel = {
    reviewers: ["security", "tester", "slow", "pm"],
    minApprovals: 2,
    criteria: ["No injection"],
  };
  const { id } = await reviews.request({ ...asked, ...panel, artifacts: ["portal.md"] });
  expect(models.requests).toEqual([]);

  const sawIt = { approval: true, feedback: expect.stringContaining("Escapes every query.") };
  expect(await reviews.run(id)).toMatchObject({ status: "approved", votes: [sawIt, sawIt] });
  expect(models.requests[0].prompt).toContain("No injection");
  const { children, maxCostUsd } = (await project.engine.find(id))!;
  expect([children.get("slow.0")?.status, maxCostUsd]).toEqual(["cancelled", 10]);
});

it("counts no vote for a model that fails, and lets a person vote in its place", async () => {
  const { reviews, save, git, commit, models } = await collaborating({
    config: { agents: { security: model } },
    script: () => rejection(401, "Bad key"),
  });
  git("switch", "--quiet", "--create", "work");
  commit({ "portal.md": "New." });
  save({ "huge.md": "x".repeat(6 * 2 ** 20) });
  await expect(
    reviews.request({ ...asked, reviewers: ["security"], artifacts: ["huge.md"] }),
  ).rejects.toThrow("the models could not see it");
  const { id } = await reviews.request({ ...asked, reviewers: ["security"] });
  expect(await reviews.run(id)).toMatchObject({
    status: "pending",
    trouble: expect.stringContaining("security could not vote"),
  });
  expect(models.requests[0].prompt).toMatch(/has changed\s+- portal.md/);
  expect((await reviews.submit(id, "security", yes)).status).toBe("approved");
});

it("as a step, sends a rejection back and votes again on the next commit", async () => {
  const steps = {
    implement: agent("executor", {
      prompt: () => "Build it.",
      output: z.object({ summary: z.string() }),
      edits: true,
    }),
    gate: gate({ failure: () => "failed" }),
    review: review({ panel: { reviewers: ["architect", "ada"] }, prompt: ({ head }) => `Review ${head}.` }),
    deliver: deliver(),
  };
  const reviewed = workflow("reviewed", { input: Assignment, steps, start: "implement" })
    .at("implement", { limit: 2, next: { ok: "gate" } })
    .at("gate", { next: { passed: "review", failed: "implement" } })
    .at("review", { next: { approved: "deliver", rejected: "implement" } })
    .at("deliver", { next: { ok: done } });
  const bodies = ["n + n", "n * 2"];
  const { reviews, project } = await collaborating(
    {
      config: quickGates,
      script: ({ step }) =>
        step === "review" ? reply(finish(verdict())) : delivering(doubling("double", bodies.shift())),
    },
    [reviewed],
  );
  const follow = async () =>
    (await followRun(project, await submitTask(project, "Task-105", { workflow: "reviewed" }))).result;

  const first = await follow();
  expect(first).toMatchObject({ status: "blocked", reason: { code: "approval" } });
  expect(await reviews.waiting()).toMatchObject([{ version: first.commit, awaiting: ["ada"] }]);
  expect((await reviews.submit("Task-105", "ada", no)).status).toBe("rejected");

  const second = await follow();
  expect(second.iterations[0].rejected).toMatchObject({ by: "ada", notes: "ada: No error handling." });
  await expect(reviews.submit("Task-105", "ada", { ...yes, version: first.commit! })).rejects.toThrow(
    "Look at it again",
  );
  await reviews.submit("Task-105", "ada", { ...yes, version: second.commit! });
  expect((await follow()).status).toBe("passed");
});
