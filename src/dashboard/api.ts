import { basename } from "node:path";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { actions, actOn, SetupError, startPilot, startTask } from "../client/actions.ts";
import { Handoffs } from "../client/handoffs.ts";
import { blockedRuns, inboxOf } from "../client/inbox.ts";
import { overviewOf } from "../client/overview.ts";
import type { Project } from "../client/project.ts";
import { capacityOf, queues, setQueuePaused } from "../client/queues.ts";
import { Reviews } from "../client/reviews.ts";
import { RunDetails } from "../client/run-detail.ts";
import { runStatuses, searchRuns, trendsOf } from "../client/run-list.ts";
import { findPlan } from "../client/tasks.ts";
import type { DepthSample } from "./depth.ts";
import { refuse } from "./guard.ts";

const text = z.string("must be given, as text").trim().min(1, "must not be empty");
const offset = z.coerce.number().int().min(0);
const limit = z.coerce.number().int().min(1).max(200).default(50);
const limits = { maxCostUsd: z.number().positive().optional(), maxIterations: z.int().positive().optional() };

const RunQuery = z.object({
  status: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(z.enum(runStatuses, `must be among ${runStatuses.join(", ")}`)))
    .optional(),
  workflow: z.string().optional(),
  search: z.string().optional(),
  offset: offset.default(0),
  limit,
});
const TranscriptQuery = z.object({ offset: offset.optional(), limit });
const TaskRequest = z.strictObject({ task: text, ...limits });
const PilotRequest = z.strictObject({ tasks: z.array(text).default([]), ...limits });
const ActionRequest = z.strictObject({ notes: text.optional(), visitId: z.int().optional(), ...limits });
const HandoffAct = z.strictObject({ agent: text, notes: text.optional() });
const Vote = z.strictObject({
  reviewer: text,
  approval: z.boolean(),
  feedback: text.optional(),
  version: text.optional(),
});
const QueueSwitch = z.object({ queue: z.enum(queues), verb: z.enum(["pause", "resume"]) });

export function api(project: Project, depth: readonly DepthSample[]): Hono {
  const details = new RunDetails(project);
  const app = new Hono();

  app.get("/project", async (c) => {
    const name = project.config.project ?? basename(project.repository.root);
    return c.json({ name, waiting: (await blockedRuns(project)).length });
  });
  app.get("/inbox", async (c) => c.json(await inboxOf(project)));
  app.get("/overview", async (c) => {
    const [overview, trends] = await Promise.all([overviewOf(project, 8), trendsOf(project)]);
    return c.json({ ...overview, ...trends, depth });
  });
  app.get("/tasks", async (c) => {
    const { tasks = [] } = (await findPlan(project)) ?? {};
    return c.json(tasks.map(({ id, title, status, dependsOn }) => ({ id, title, status, dependsOn })));
  });

  app.get("/runs", async (c) => c.json(await searchRuns(project, queryOf(c, RunQuery))));
  app.get("/runs/:run", async (c) => ofRun(c, await details.detail(c.req.param("run"))));
  app.get("/runs/:run/diff", async (c) => ofRun(c, await details.diff(c.req.param("run"))));
  app.get("/runs/:run/transcript", async (c) => {
    const query = queryOf(c, TranscriptQuery);
    return ofRun(c, await details.transcript(c.req.param("run"), query.limit, query.offset));
  });
  app.post("/runs", async (c) => {
    const { task, ...overrides } = await bodyOf(c, TaskRequest);
    return c.json(await startTask(project, task, overrides));
  });
  app.post("/pilots", async (c) => {
    const { tasks, ...overrides } = await bodyOf(c, PilotRequest);
    return c.json(await startPilot(project, tasks, overrides));
  });
  app.post("/runs/:run/:action", async (c) => {
    const action = checked(z.enum(actions), c.req.param("action"));
    return c.json(await actOn(project, c.req.param("run"), action, await bodyOf(c, ActionRequest)));
  });

  app.post("/handoffs/:id/:verb", async (c) => {
    const verb = checked(z.enum(["accept", "complete", "reject"]), c.req.param("verb"));
    const { agent, notes } = await bodyOf(c, HandoffAct);
    return c.json(
      await new Handoffs(project, { background: true })[verb](c.req.param("id"), agent, { notes }),
    );
  });
  app.post("/reviews/:id/votes", async (c) => {
    const { reviewer, ...vote } = await bodyOf(c, Vote);
    return c.json(await new Reviews(project, { background: true }).submit(c.req.param("id"), reviewer, vote));
  });

  app.get("/queues", async (c) => c.json(await capacityOf(project)));
  app.post("/queues/:queue/:verb", async (c) => {
    const { queue, verb } = checked(QueueSwitch, c.req.param());
    await setQueuePaused(project, queue, verb === "pause");
    return c.json(await capacityOf(project));
  });

  return app.all("*", (c) => refuse(c, 404, "There is no such route. docs/dashboard.md lists them."));
}

function ofRun(c: Context, answer: object | undefined): Response {
  return answer ? c.json(answer) : refuse(c, 404, `There is no run of "${c.req.param("run")}".`);
}

function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => [...path.slice(0, 1), message].join(": "));
  throw new SetupError(`${problems.join("; ")}.`);
}

/** A parameter with no value is as good as absent. */
function queryOf<Value>(c: Context, schema: z.ZodType<Value>): Value {
  return checked(schema, Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value)));
}

async function bodyOf<Value>(c: Context, schema: z.ZodType<Value>): Promise<Value> {
  if ((await c.req.text()) === "") return checked(schema, {});
  const body: unknown = await c.req.json().catch(() => {
    throw new SetupError("The request's body is not JSON.");
  });
  return checked(schema, body);
}
