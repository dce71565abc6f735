import { equal } from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { submitTask } from "../../dist/src/client/submit.js";
import { statusOf } from "../../dist/src/index.js";
import { models, scripted, until, withSite } from "./site.js";

const { finish, reply, write } = models;
const OUTAGE_MS = 60_000;

/** Runs a task on two workers. `disturb` is called while the first of them waits for its second turn. */
function duringCall(disturb) {
  const askedAt = [];
  let answer;
  const held = new Promise((resolve) => (answer = resolve));
  const implement = async ({ turn }) => {
    if (turn === 0) return reply(write("note.txt", "Written before the fault.\n"));
    if (askedAt.push(performance.now()) === 1) await held;
    return reply(finish());
  };
  return withSite({ script: scripted({ implement }) }, async ({ project, redis, startWorker }) => {
    const first = startWorker();
    const { id } = await submitTask(project, "Write a note");
    await until(() => askedAt.length > 0);
    await startWorker().ready;
    await disturb({ worker: first.child, redis, answer });
    equal(statusOf(await project.engine.settled(id)), "passed");
    return askedAt;
  });
}

/** From the signal until the model hears the interrupted turn again, from the other worker. */
export async function takeover(signal) {
  let signalledAt;
  const askedAt = await duringCall(async ({ worker }) => {
    // At any point of the cycle of heartbeats and lock renewals.
    await sleep(2000 + Math.random() * 1000);
    signalledAt = performance.now();
    worker.kill(signal);
  });
  return { seconds: (askedAt[1] - signalledAt) / 1000 };
}

/** A reply that is on its way when Redis fails must not be bought again. */
export async function outages() {
  const [down, frozen] = await Promise.all([
    duringCall(async ({ redis, answer }) => {
      await redis.kill();
      answer();
      await sleep(OUTAGE_MS);
      await redis.restart();
    }),
    // Every heartbeat expires, yet no connection breaks.
    duringCall(async ({ redis, answer }) => {
      const admin = new Redis(redis.url);
      await admin.client("PAUSE", OUTAGE_MS);
      admin.disconnect();
      await sleep(OUTAGE_MS + 5000);
      answer();
    }),
  ]);
  return { "redis-down-calls-repeated": down.length - 1, "redis-frozen-calls-repeated": frozen.length - 1 };
}
