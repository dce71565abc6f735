import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { startLocalRedis } from "./site.js";

/** From the kill until a second worker, which was already waiting, starts the job. */
export async function plainTakeover() {
  const redis = await startLocalRedis();
  const connection = { host: "127.0.0.1", port: Number(new URL(redis.url).port) };
  const queue = new Queue("plain", { connection });
  const workers = [];
  const startWorker = () => {
    workers.push(
      fork(new URL("bullmq-worker.js", import.meta.url), [JSON.stringify(connection)], { env: {} }),
    );
    return workers.at(-1);
  };
  try {
    await queue.add("step", {});
    const first = startWorker();
    await once(first, "message");
    const taken = once(startWorker(), "message");
    await sleep(2000 + Math.random() * 1000);
    const killedAt = performance.now();
    first.kill("SIGKILL");
    await taken;
    return { seconds: (performance.now() - killedAt) / 1000 };
  } finally {
    for (const worker of workers) worker.kill("SIGKILL");
    await queue.close();
    await redis.stop();
  }
}
