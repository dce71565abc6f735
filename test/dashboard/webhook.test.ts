import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { scenario, until } from "../support/cli.ts";
import { quickGates } from "../support/sample.ts";

const secret = "secret-part-of-the-url";

/** A loopback receiver. `answer` gives a status, or nothing to leave the request hanging. */
async function receiver(answer: (count: number) => number | undefined) {
  const posts: any[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      const status = answer(posts.push(body));
      if (status) response.writeHead(status).end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    posts,
    env: { GREENBRANCH_WEBHOOK_URL: `http://127.0.0.1:${(server.address() as any).port}/${secret}` },
  };
}

it("announces each event once among several processes, and keeps the URL to itself", async () => {
  const { posts, env } = await receiver(() => 204);
  const project = await scenario({
    env,
    files: { "PLAN.md": "## Task-105: Tell <!channel> & all\n\nAdd `double`.\n" },
    config: { ...quickGates, reviews: { adr: true } },
  });
  const workers = [project.start("worker"), project.start("worker")];
  const blocked = await project.cli("run", "Task-105", "--debug");
  await project.cli("cancel", "Task-105");
  await until(() => expect(posts.length).toBeGreaterThan(1));
  for (const { child } of workers) child.kill("SIGTERM");
  const outputs = await Promise.all([
    ...workers.map(({ exited }) => exited),
    project.cli("export", "Task-105"),
  ]);

  expect(posts.toSorted((a, b) => a.at.localeCompare(b.at))).toMatchObject([
    {
      event: "run.blocked",
      text: "greenbranch: Task-105: Tell &lt;!channel&gt; &amp; all needs a person (approval).",
    },
    { event: "run.cancelled", run: { status: "cancelled" } },
  ]);
  expect(JSON.stringify([blocked, outputs, project.artifact("automation.log")])).not.toContain(secret);
});

it("holds up no run, and sends again what a killed process left unanswered", async () => {
  const { posts, env } = await receiver((count) => (count > 1 ? 200 : undefined));
  const project = await scenario({ env, config: { ...quickGates, webhook: { on: ["passed"] } } });
  const run = project.start("run", "Task-105");
  await until(() => expect(posts).toHaveLength(1));
  run.child.kill("SIGKILL");
  expect((await project.cli("status", "Task-105", "--json")).json.status).toBe("passed");

  project.begin("worker");
  await until(() => expect(posts).toHaveLength(2));
  expect(posts[1]).toEqual({ ...posts[0], event: "run.passed" });
});
