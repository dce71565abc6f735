// Stores 10,000 runs and one with a 50 MB journal, then times the dashboard's answers over HTTP.
import { ok } from "node:assert/strict";
import { execa } from "execa";
import { z } from "zod";
import { ToolsRan } from "../../dist/src/agents/facts.js";
import { openPlace } from "../../dist/src/client/place.js";
import { openProject } from "../../dist/src/client/project.js";
import { startDashboard } from "../../dist/src/dashboard/server.js";
import { done, step, workflow } from "../../dist/src/index.js";

const [RUNS, AT_ONCE] = [10_000, 500];
const [VISITS, TURNS, TURN_BYTES] = [25, 100, 20_000];
const [cwd] = process.argv.slice(2);

const talk = step({
  async run(context) {
    const { input, visits } = context;
    const output = "A line of what a tool printed, as long.\n".repeat(TURN_BYTES / 40);
    for (let turn = 0; input.long && turn < TURNS; turn++) {
      await context.record(
        ToolsRan({ results: [{ tool: "run_command", subject: "npm test", output, failed: false }] }),
      );
    }
    return { outcome: input.long && visits.talk < VISITS ? "again" : "ok", output: null };
  },
});
const talking = workflow("talking", {
  input: z.object({ long: z.boolean() }),
  steps: { talk },
  start: "talk",
}).at("talk", { limit: VISITS, next: { again: "talk", ok: done } });

const git = (...args) =>
  execa("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], { cwd });
await git("init", "--initial-branch=main");
await git("commit", "--allow-empty", "--message=Start");
const project = await openProject(await openPlace({ cwd }), { workflows: [talking] });
const { engine } = project;
await engine.work({ concurrency: { default: 200 } });

const store = async (title, long = false) =>
  engine.settled((await engine.start(talking, { long }, { title })).id);
for (let stored = 0; stored < RUNS; stored += AT_ONCE) {
  await Promise.all(
    Array.from({ length: AT_ONCE }, (_, index) => store(`Task-${stored + index}: Export orders`)),
  );
}
const long = await store("A long run", true);
const dashboard = await startDashboard(project, { port: 0 });
const { origin, search } = new URL(dashboard.url);

/** The first answer after a change of status, so that no list of runs is cached. */
async function time(path, check) {
  const { id } = await store("A change");
  const headers = { authorization: `Bearer ${new URLSearchParams(search).get("token")}` };
  const start = performance.now();
  const answer = await (await fetch(`${origin}/api${path.replace("NEW", id)}`, { headers })).json();
  const ms = performance.now() - start;
  ok(check(answer), `${path} gave a wrong answer`);
  return ms;
}

await fetch(`${origin}/health`);
const fullPage = ({ items, total }) => items.length === 50 && total > VISITS * TURNS;
const times = {
  list: await time("/runs", ({ total }) => total > RUNS),
  search: await time("/runs?search=task-9999:", ({ total }) => total === 1),
  overview: await time("/overview", ({ counts }) => counts.passed > RUNS),
  inbox: await time("/inbox", ({ blocked }) => blocked.length === 0),
  run: await time("/runs/NEW", ({ result }) => result.success),
  "50-mb-first-open": await time(`/runs/${long.id}/transcript`, fullPage),
  "50-mb-next-page": await time(`/runs/${long.id}/transcript?offset=1000`, fullPage),
};
console.log(JSON.stringify(times));
await dashboard.close();
await engine.close();
