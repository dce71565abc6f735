import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { openPlace } from "../../dist/src/client/place.js";
import { openProject } from "../../dist/src/client/project.js";
import { builtInWorkflows } from "../../dist/workflows/index.js";
import * as models from "../../test/support/models.ts";
import { startLocalRedis } from "../../test/support/redis.ts";

export { processesUsing } from "../../test/support/processes.ts";
export { scripted } from "../../test/support/sample.ts";
export { models, startLocalRedis };

const executable = fileURLToPath(new URL("../../dist/bin/greenbranch.js", import.meta.url));
const IDENTITY = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];

export async function until(check) {
  while (!(await check())) await sleep(20);
}

/** Gives `use` a repository, a Redis, a scripted model and a way to start workers, all with default settings. */
export async function withSite({ script, gate = "true" }, use) {
  // /tmp is often in memory, where a sync costs nothing.
  const folder = mkdtempSync("/var/tmp/greenbranch-bench-");
  const cwd = join(folder, "repository");
  const [redis, server] = await Promise.all([startLocalRedis(["--dir", folder]), models.startModels(script)]);
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    GREENBRANCH_HOME: join(folder, "home"),
    GREENBRANCH_REDIS_URL: redis.url,
    ...server.env,
  };
  const git = (...args) => execFileSync("git", [...IDENTITY, ...args], { cwd, env, encoding: "utf8" }).trim();
  mkdirSync(cwd);
  // Every call that a crash cuts short is charged its worst case.
  const config = { install: false, gates: { test: gate }, coverage: false, limits: { maxCostUsd: 100 } };
  writeFileSync(join(cwd, "greenbranch.yaml"), stringify(config));
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "--message=Start");

  const workers = [];
  function startWorker() {
    const child = spawn(process.execPath, [executable, "worker"], {
      cwd,
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const exited = once(child, "exit");
    let lastWords = "";
    child.stderr.on("data", (chunk) => (lastWords = (lastWords + chunk).slice(-3000)));
    child.once("close", (code) => code && console.error(`A worker ended with ${code}:\n${lastWords}`));
    const ready = Promise.race([once(child.stderr, "data"), exited]);
    workers.push({ child, exited, ready });
    return workers.at(-1);
  }

  const project = await openProject(await openPlace({ cwd, env }), { workflows: builtInWorkflows });
  try {
    return await use({ folder, git, redis, requests: server.requests, project, workers, startWorker });
  } finally {
    for (const { child } of workers) child.kill("SIGKILL");
    await Promise.all([...workers.map(({ exited }) => exited), project.engine.close(), server.close()]);
    await redis.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
