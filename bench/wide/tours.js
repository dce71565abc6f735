// A tour takes a task, a handoff and a review through one interface, and times each operation.
import { equal, ok } from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "../../dist/lib/index.js";

const BLOCKED = 3;
const newTask = () => `Add the part ${randomUUID()}`;
const HANDOFF = { from: "ada", to: "bo" };
const REVIEW = { from: "ada", subject: "Look", reviewers: ["bo"] };

/** Gives each interface's tour. The config must ask for the design to be approved. */
export async function withTours(site, use) {
  const client = await connect({ cwd: site.cwd, env: site.env });
  const dashboard = site.start("dashboard", "--port", "0");
  try {
    const url = new URL(String(await once(dashboard.stdout, "data")).split("\n")[0]);
    const untilPassed = async (runId) => equal((await client.wait(runId, { work: false })).status, "passed");
    return await use({
      cli: () => stopwatch((time) => throughCli(time, site, untilPassed)),
      library: () => stopwatch((time) => throughLibrary(time, client)),
      http: () => stopwatch((time) => throughHttp(time, url, client, untilPassed)),
    });
  } finally {
    process.kill(dashboard.pid);
    await Promise.allSettled([dashboard, client.close()]);
  }
}

async function stopwatch(tour) {
  const times = {};
  await tour(async (name, operation) => {
    const start = performance.now();
    const value = await operation();
    times[name] = performance.now() - start;
    return value;
  });
  return times;
}

async function throughCli(time, site, untilPassed) {
  const cli = async (command, ...args) => {
    const ran = await time(command, () =>
      site.start(...command.split(" "), ...args, "--json").catch((error) => {
        if (error.exitCode !== BLOCKED) throw error;
        return error;
      }),
    );
    return JSON.parse(ran.stdout);
  };
  for (const command of ["doctor", "tasks", "check", "pilot --dry-run", "challenge list"]) await cli(command);

  await cli("cancel", (await cli("run", newTask())).runId);
  const { runId } = await cli("run", newTask());
  for (const command of ["pause", "resume", "approve"]) await cli(command, runId);
  await untilPassed(runId);
  await cli("reject", runId, "--notes", "Once more.");
  await untilPassed(runId);
  for (const command of ["logs", "export", "rebase"]) await cli(command, runId);

  const handoff = await cli("handoff create", "--from", "ada", "--to", "bo");
  for (const verb of ["accept", "complete"]) await cli(`handoff ${verb}`, handoff.id, "--agent", "bo");
  const review = await cli("review request", "--from", "ada", "--subject", "Look", "--reviewers", "bo");
  await cli("review submit", review.id, "--agent", "bo", "--approve");
  await cli("review status", review.id);
  for (const command of ["handoff status", "handoff metrics", "status", "stop", "clean"]) await cli(command);
}

async function throughLibrary(time, client) {
  const call = (path, ...args) => {
    const [method, part] = path.split(".").toReversed();
    return time(path, () => (part ? client[part] : client)[method](...args));
  };
  const runId = await call("submit", newTask());
  for (const method of ["pause", "resume", "cancel", "retry", "wait", "approve"]) await call(method, runId);
  equal((await call("wait", runId)).status, "passed");
  await call("reject", runId, { notes: "Once more." });
  await client.wait(runId);
  for (const method of ["result", "export", "rebase"]) await call(method, runId);

  const handoff = await call("handoffs.create", HANDOFF);
  for (const verb of ["accept", "complete"]) await call(`handoffs.${verb}`, handoff.id, "bo");
  const review = await call("reviews.request", REVIEW);
  await call("reviews.submit", review.id, "bo", { approval: true });
  for (const path of ["handoffs.list", "handoffs.metrics", "reviews.pending", "overview", "stop", "clean"]) {
    await call(path);
  }
}

async function throughHttp(time, url, client, untilPassed) {
  const headers = {
    authorization: `Bearer ${url.searchParams.get("token")}`,
    "content-type": "application/json",
  };
  const ask = (route, id, body) =>
    time(`${body ? "POST" : "GET"} ${route}`, async () => {
      const options = body ? { headers, method: "POST", body: JSON.stringify(body) } : { headers };
      const answer = await fetch(url.origin + route.replace("ID", id), options);
      const text = await answer.text();
      ok(answer.ok, `${route}: ${text}`);
      return text;
    });
  const { runId } = JSON.parse(await ask("/api/runs", null, { task: newTask() }));
  await client.wait(runId, { work: false });
  for (const route of ["project", "inbox", "overview", "tasks", "runs", "queues"]) await ask(`/api/${route}`);
  await ask("/api/runs/ID/approve", runId, {});
  await untilPassed(runId);
  await ask("/api/runs?search=part");
  for (const part of ["", "/diff", "/transcript"]) await ask(`/api/runs/ID${part}`, runId);

  const handoff = await client.handoffs.create(HANDOFF);
  await ask("/api/handoffs/ID/reject", handoff.id, { agent: "bo" });
  const review = await client.reviews.request(REVIEW);
  await ask("/api/reviews/ID/votes", review.id, { reviewer: "bo", approval: true });
  for (const verb of ["pause", "resume"]) await ask(`/api/queues/gate/${verb}`, null, {});
  for (const route of ["/", "/health", "/metrics"]) await ask(route);
}
