import { equal } from "node:assert/strict";
import { join } from "node:path";
import { Redis } from "ioredis";
import { z } from "zod";
import { done, openEngine, statusOf, step, workflow } from "../../dist/src/index.js";
import { report, work } from "./workload.js";

const [home, layout] = process.argv.slice(2);
const QUEUES = {
  "same-queue": { design: "default", implement: "default", check: "default" },
  "cross-queue": { design: "default", implement: "agent", check: "gate" },
}[layout];

const stepOn = (queue, outcome = () => "ok") =>
  step({ queue, run: (run) => ({ outcome: outcome(run), output: work() }) });
const steps = {
  design: stepOn(QUEUES.design),
  implement: stepOn(QUEUES.implement),
  check: stepOn(QUEUES.check, ({ visits }) => (visits.check < 2 ? "failed" : "passed")),
};
const loop = workflow("loop", { input: z.object({ id: z.string() }), steps, start: "design" })
  .at("design", { next: { ok: "implement" } })
  .at("implement", { limit: 2, next: { ok: "check" } })
  .at("check", { next: { failed: "implement", passed: done } });

// The private Redis, which syncs every write.
const engine = await openEngine({ home, env: process.env, project: "bench", workflows: [loop] });
await engine.work({ concurrency: Object.fromEntries(Object.values(QUEUES).map((queue) => [queue, 200])) });

/** Every key counts: journals, indexes and what the queues keep. */
async function storedBytes() {
  const redis = new Redis({ path: join(home, "redis/redis.sock") });
  const sizes = await Promise.all(
    (await redis.keys("*")).map((key) => redis.memory("USAGE", key, "SAMPLES", 0)),
  );
  redis.disconnect();
  return sizes.reduce((sum, size) => sum + size, 0);
}

await report({
  async run(id) {
    const started = await engine.start(loop, { id });
    equal(statusOf(await engine.settled(started.id)), "passed");
  },
  storedBytes,
});
await engine.close();
