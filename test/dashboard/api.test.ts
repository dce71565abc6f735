import { once } from "node:events";
import { get, request } from "node:http";
import { expect, it } from "vitest";
import { scenario, until } from "../support/cli.ts";
import { rejection } from "../support/models.ts";
import { quickGates, scripted } from "../support/sample.ts";
import { serve } from "./support.ts";

it("answers only its own host, its own page and its token, and names what is wrong with a request", async () => {
  const project = await scenario();
  const { url, token, ask, post } = await serve(project);
  const statusOf = async (path, init?) => (await fetch(url.origin + path, init)).status;
  expect(url.hostname).toBe("127.0.0.1");

  const reads = [
    "project",
    "overview",
    "runs",
    "runs/x",
    "runs/x/diff",
    "runs/x/transcript",
    "inbox",
    "queues",
    "tasks",
  ];
  for (const path of [...reads.map((name) => `/api/${name}`), "/metrics", "/jobs", "/jobs/api/queues"]) {
    expect([await statusOf(path), await statusOf(`${path}?token=wrong`)], path).toEqual([401, 401]);
  }
  for (const path of ["runs", "pilots", "runs/x/cancel", "queues/gate/pause", "jobs-pass"]) {
    expect(await statusOf(`/api/${path}`, { method: "POST" }), path).toBe(401);
  }
  expect([await statusOf("/health"), await statusOf(`/metrics?token=${token}`)]).toEqual([200, 200]);
  expect((await fetch(url)).headers.get("content-security-policy")).toMatch(
    /^default-src 'none'; script-src 'self';/,
  );

  const [renamed] = await once(
    get(`${url.origin}/api/runs?token=${token}`, { headers: { host: "other.test" } }),
    "response",
  );
  expect(renamed.resume().statusCode).toBe(403);
  for (const origin of ["http://other.test", "http://127.0.0.1:1", "null"]) {
    expect((await ask("/api/queues/gate/pause", { method: "POST", headers: { origin } })).status).toBe(403);
  }

  const cookie = (await ask("/api/jobs-pass", { method: "POST" })).headers.get("set-cookie")!.split(";")[0];
  expect(await statusOf("/jobs/api/queues", { headers: { cookie } })).toBe(200);
  expect(await statusOf("/jobs/api/queues/gate/pause", { method: "PUT", headers: { cookie } })).toBe(405);
  expect(await statusOf("/api/runs", { headers: { cookie } })).toBe(401);

  expect((await ask("/api/runs/nothing")).status).toBe(404);
  expect((await ask("/api/runs?status=green")).status).toBe(400);
  expect((await ask("/api/runs", { method: "POST", body: "{" })).status).toBe(400);
  expect((await post("/runs", { task: "Task-105", maxCostUsd: -1 })).error.message).toContain("maxCostUsd");
  expect((await post("/runs", { task: "Task-999" })).error.message).toContain("Task-999");

  // As `curl -X POST` sends it, with no length.
  const bare = request(`${url.origin}/api/queues/gate/resume?token=${token}`, { method: "POST" });
  for (const header of ["content-length", "transfer-encoding"]) bare.removeHeader(header);
  expect((await once(bare.end(), "response"))[0].resume().statusCode).toBe(200);
  expect((await ask("/api/runs?status=&offset=&limit=")).status).toBe(200);
  expect((await ask("/api/runs", { method: "POST", body: " ".repeat(2 ** 20 + 1) })).status).toBe(413);

  const taken = await project.cli("dashboard", "--port", url.port);
  expect([taken.code, taken.stderr]).toEqual([2, expect.stringContaining("--port")]);
});

it("says why a run is not moving, in the API, the metrics and the terminal", async () => {
  const project = await scenario({
    config: quickGates,
    env: { USER: "ada" },
    script: scripted({
      design: () => ({ ...rejection(429, "Slow down"), headers: { "retry-after": "600" } }),
    }),
  });
  const { get, post, ask } = await serve(project);
  const becomes = (sentence) =>
    until(async () => expect((await get("/runs/Task-105")).standstill?.sentence).toMatch(sentence));

  project.begin("run", "Task-105", "--no-worker");
  await becomes(/^No worker serves the default queue/);
  expect((await project.cli("status", "Task-105")).stdout).toContain("No worker serves the default queue");
  await until(async () => {
    expect((await get("/queues")).queues[2]).toMatchObject({
      name: "default",
      waiting: 1,
      waitingSince: expect.any(Number),
    });
  });

  await post("/queues/agent/pause");
  project.begin("worker");
  await becomes(/^The agent queue was paused by ada \(dashboard\)/);
  const metrics = await (await ask("/metrics")).text();
  expect(metrics).toContain('greenbranch_queue_paused{queue="agent"} 1\n');
  expect(metrics).toContain('greenbranch_queue_jobs{queue="agent",state="waiting"} 1\n');
  expect(project.models.requests).toEqual([]);
  const watching = project.begin("status", "--watch");
  await until(() => expect(watching.output.stderr).toMatch(/agent .* paused by ada/));

  await project.cli("queue", "resume", "agent");
  await becomes(/^Waiting until .*\d\d:\d\d:\d\d/);
  await until(() => expect(watching.output.stderr).toContain("Waiting until"));
  const { pauses, queues } = await get("/queues");
  expect([pauses.length, queues[0].delayed]).toEqual([1, 1]);

  await post("/runs/Task-105/pause");
  await becomes(/^Paused by ada \(dashboard\)\.$/);
});

it("pages a transcript, refuses a stale approval, and takes a handoff and a review from the inbox", async () => {
  const project = await scenario({ config: { ...quickGates, reviews: { adr: true } } });
  const { get, post } = await serve(project);
  await Promise.all([
    post("/runs", { task: "Task-105" }),
    project.cli("handoff", "create", "--from", "ada", "--to", "bo"),
    project.cli("review", "request", "--from", "ada", "--reviewers", "bo", "--subject", "The schema"),
  ]);
  const approvalOtherThan = (visitId?) =>
    until(async () => {
      const [approval] = (await get("/inbox")).approvals;
      expect(approval.visitId).not.toBe(visitId);
      return approval;
    });
  const { runId, visitId } = await approvalOtherThan();
  await post(`/runs/${runId}/reject`, { visitId, notes: "Keep it smaller." });
  await approvalOtherThan(visitId);
  expect((await post(`/runs/${runId}/approve`, { visitId })).error.message).toContain("has moved on");

  const { items, total } = await get(`/runs/${runId}/transcript?offset=0&limit=200`);
  expect(items.flatMap(({ passages }) => passages)).toContainEqual(
    expect.objectContaining({ kind: "call", subject: "finish" }),
  );
  expect((await get(`/runs/${runId}/transcript?offset=2&limit=3`)).items).toEqual(items.slice(2, 5));
  expect(await get(`/runs/${runId}/transcript?limit=2`)).toEqual({ items: items.slice(-2), total });

  const { handoffs, reviews, blocked } = await get("/inbox");
  expect([handoffs.length, reviews.length, blocked.length]).toEqual([1, 1, 0]);
  await post(`/handoffs/${handoffs[0].id}/accept`, { agent: "bo" });
  expect((await post(`/handoffs/${handoffs[0].id}/complete`, { agent: "bo" })).status).toBe("completed");
  expect((await post(`/reviews/${reviews[0].id}/votes`, { reviewer: "bo", approval: true })).status).toBe(
    "approved",
  );
  expect(await get("/inbox")).toMatchObject({ handoffs: [], reviews: [] });
});
