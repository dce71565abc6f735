import { expect, it } from "vitest";
import { until } from "../support/cli.ts";
import { adr, finish, rejection, reply, verdict } from "../support/models.ts";
import { writeFiles } from "../support/repo.ts";
import { idOf, planned, planOf, statuses, writingEach } from "./support.ts";

const broken = { "mine.txt": "broken\n" };
const design = () => reply(finish(adr()));

it("runs tasks side by side from their prerequisites' work, and retries only what did not pass", async () => {
  const files: Record<number, Record<string, string>> = { 3: broken };
  const plan = planOf("", "Depends on: Task-1", "", "Depends on: Task-3", "Status: manual");
  const project = await planned(plan, {
    // Neither is answered until both have been asked.
    design: () =>
      until(() => expect(project.designed()).toEqual(expect.arrayContaining([1, 3]))).then(design),
    implement: writingEach(files),
  });
  const base = project.git("rev-parse", "main");

  const preview = await project.cli("pilot", "--dry-run", "--json");
  expect(preview.json.tasks.map(({ wave }) => wave)).toEqual([1, 2, 1, 2, null]);
  expect(project.models.requests).toEqual([]);

  const { code, json, stderr } = await project.cli("pilot", "--json");
  expect(statuses(json), stderr).toEqual(["passed", "passed", "failed", "skipped", "blocked"]);
  expect([code, json]).toMatchObject([
    1,
    {
      status: "failed",
      total: 5,
      passed: 2,
      failed: 1,
      skipped: 1,
      blocked: 1,
      successRate: 2 / 3,
      mergeOrder: ["task-1-part-1", "task-2-part-2"],
      rehearsal: { green: true },
      usage: { modelCalls: project.models.requests.length },
    },
  ]);
  expect(json.tasks[3].reason.message).toContain("Task-3");
  expect(project.git("rev-parse", "task-2-part-2^")).toBe(json.tasks[0].commit);
  expect(JSON.parse(project.artifact("pilot_run_summary.json"))).toEqual(json);
  expect(JSON.parse(project.artifact("task_2_result.json"))).toMatchObject({ status: "passed" });
  expect(project.artifact("automation.log").match(/"API call"/g)).toHaveLength(json.usage.modelCalls);

  const again = await project.cli("pilot");
  expect([again.code, project.models.requests.length]).toEqual([1, json.usage.modelCalls]);
  expect(again.stdout).toContain("Next: greenbranch pilot --retry");

  files[3] = { "mine.txt": "mended\n" };
  const retried = await project.cli("pilot", "--retry", "--max-iterations", "2", "--json");
  expect(statuses(retried.json)).toEqual(["passed", "passed", "passed", "passed", "blocked"]);
  expect([retried.code, retried.json.runId]).toEqual([3, json.runId]);
  expect(retried.json.usage.modelCalls).toBe(project.models.requests.length);
  expect(project.designed().toSorted((a, b) => a - b)).toEqual([1, 2, 3, 4]);
  expect([project.git("rev-parse", "main"), project.git("status", "--porcelain")]).toEqual([base, ""]);
});

it("says which green branches conflict or fail together, and blocks a task that needs both", async () => {
  const project = await planned(planOf("", "", "Depends on: Task-1, Task-2", ""), {
    implement: writingEach({
      1: { "shared.txt": "one\n", "left.txt": "\n" },
      2: { "shared.txt": "two\n" },
      4: { "right.txt": "\n" },
    }),
  });
  const { code, json } = await project.cli("pilot", "--json");
  expect([code, ...statuses(json)]).toEqual([3, "passed", "passed", "blocked", "passed"]);
  expect(json.tasks[2].reason).toEqual({ code: "conflict", message: expect.stringContaining("shared.txt") });
  expect(json).toMatchObject({
    mergeOrder: ["task-1-part-1", "task-4-part-4"],
    rehearsal: {
      green: false,
      conflicts: [{ taskId: "Task-2", files: ["shared.txt"] }],
      gates: [{ name: "check", passed: false }],
    },
  });
});

it("stops when under half pass, pausing the tasks at work and starting no more", async () => {
  const project = await planned(planOf("", "", "", "", ""), {
    async design(request) {
      if (idOf(request) !== 1) return design();
      await until(() => expect(project.artifact("pilot_run_summary.json")).toContain('"stopped"'));
      return design();
    },
    implement: writingEach({ 2: broken, 3: broken, 4: broken }),
  });
  const { code, json } = await project.cli("pilot", "--concurrency", "2", "--json");
  expect([code, json.status]).toEqual([1, "stopped"]);
  expect(statuses(json)).toEqual(["paused", "failed", "failed", "failed", "skipped"]);
  expect(project.asked("implement").map(idOf)).not.toContain(1);
});

it("spends nothing on a red base, and holds the rest back for a blocked provider or a spent cap", async () => {
  let answer = (): any => rejection(401, "Invalid key");
  const project = await planned(planOf("", ""), { design: () => answer() }, { files: broken });
  const red = await project.cli("pilot", "--concurrency", "1", "--json");
  expect([red.code, red.json.reason.code, project.designed()]).toEqual([3, "red-base", []]);

  project.commit({ "mine.txt": null });
  const refused = await project.cli("pilot", "--retry", "--json");
  expect([refused.code, refused.json.reason.code, project.designed()]).toEqual([3, "provider", [1]]);

  answer = design;
  const capped = await project.cli("pilot", "--retry", "--max-cost", "0.001", "--json");
  expect([capped.code, capped.json.reason.code, project.designed()]).toEqual([3, "budget", [1]]);
  expect(statuses(capped.json)).toEqual(["blocked", "skipped"]);

  const { code, json } = await project.cli("pilot", "--retry", "--max-cost", "20", "--json");
  expect([code, json.status]).toEqual([0, "passed"]);
});

it("resumes after a kill without repeating finished tasks, and never passes off an old success", async () => {
  let hangs = true;
  const project = await planned(planOf("", "Depends on: Task-1"), {
    design: (request) => (hangs && idOf(request) === 2 ? { fault: "hang" } : design()),
  });
  const first = project.start("pilot");
  await until(() => expect(project.designed()).toEqual([1, 2]));
  first.child.kill("SIGKILL");
  await first.exited;
  hangs = false;

  const other = await project.cli("pilot", "Task-1");
  expect([other.code, other.stderr]).toEqual([2, expect.stringContaining("is unfinished")]);
  const resumed = await project.cli("pilot", "--json");
  expect([resumed.code, project.designed()], resumed.stderr).toEqual([0, [1, 2, 2]]);

  writeFiles(project.root, { "PLAN.md": planOf("", "Depends on: Task-1", "Depends on: Task-2") });
  const { json } = await project.cli("pilot", "--json");
  expect([json.passed, project.designed()]).toEqual([3, [1, 2, 2, 3]]);
  expect(json.runId).not.toBe(resumed.json.runId);
  expect(json.usage.modelCalls).toBe(4);
});

it("stays open while a task waits for approval, and goes on in the background once it is given", async () => {
  const project = await planned(planOf("", "Depends on: Task-1"), {}, { config: { reviews: { adr: true } } });
  const { code, json } = await project.cli("pilot", "--json");
  expect([code, json.reason.code, ...statuses(json)]).toEqual([3, "approval", "blocked", "queued"]);

  for (const [taskId, status] of [
    ["Task-1", "blocked"],
    ["Task-2", "passed"],
  ]) {
    await project.cli("approve", taskId);
    expect((await project.cli("status", json.runId, "--watch", "--json")).json.status).toBe(status);
  }
  await until(() => expect(JSON.parse(project.artifact("pilot_run_summary.json")).status).toBe("passed"));
});

it("takes over a task's unfinished run, and can be stopped, resumed in the background and watched", async () => {
  let hangs = true;
  const project = await planned(planOf("", "Depends on: Task-1"), {
    review: () => (hangs ? { fault: "hang" } : reply(finish(verdict()))),
  });
  const alone = project.start("run", "Task-1", "--json");
  await until(() => expect(project.asked("review")).toHaveLength(1));
  alone.child.kill("SIGINT");
  const { json: interrupted } = await alone.exited;

  const pilot = project.begin("pilot", "--json");
  await until(() => expect(project.asked("review")).toHaveLength(2));
  await project.cli("stop");
  const { code, json } = await pilot.exited;
  expect([code, json.status, ...statuses(json)]).toEqual([3, "paused", "paused", "queued"]);

  hangs = false;
  await project.cli("resume", json.runId);
  const watched = await project.cli("status", json.runId, "--watch", "--json");
  expect([watched.json.status, watched.json.tasks[0].runId]).toEqual(["passed", interrupted.runId]);
  expect(project.designed()).toEqual([1, 2]);
  await until(() => expect(JSON.parse(project.artifact("pilot_run_summary.json")).status).toBe("passed"));
});
