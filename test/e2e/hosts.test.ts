import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { scenario } from "../support/cli.ts";
import {
  expectWhole,
  holding,
  isSecondEdit,
  killed,
  steady,
  turnsAsked,
  withSecondEditTwice,
} from "../support/faults.ts";
import { startLocalRedis } from "../support/redis.ts";
import { tempDir } from "../support/repo.ts";
import { quickGates } from "../support/sample.ts";

const installed = fileURLToPath(new URL("../../", import.meta.url));
const { services } = parse(readFileSync(join(installed, "docker-compose.yml"), "utf8"), { merge: true });

/** Compose's `${NAME...}`, for the variables that are set. */
const interpolate = (text: string, shell) => text.replace(/\$\{(\w+)[^}]*\}/g, (_, name) => shell[name]);

/** A service's entry point, command and environment as a plain process, with a folder for its container. */
function startService(name: string, shell, redisUrl: string) {
  const { command, environment } = services[name];
  const folder = tempDir();
  const variables = Object.entries<string | null>(environment).map(([key, value]) => [
    key,
    value === null ? shell[key] : interpolate(value, shell).replace("redis:6379", new URL(redisUrl).host),
  ]);
  const args = command.map((word) => word.replace("/opt/greenbranch/", installed));
  const child = spawn(join(installed, "scripts/clone-and-run.sh"), args, {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, ...Object.fromEntries(variables) },
    stdio: "ignore",
  });
  const service = { child, folder, exited: once(child, "exit") };
  onTestFinished(() => killed(service));
  return service;
}

it("runs on the Compose file's services, each with its own clone, and outlives the loss of a host", async () => {
  const password = { GREENBRANCH_REDIS_PASSWORD: "sesame123" };
  const redis = await startLocalRedis(
    services.redis.command.slice(1).map((word) => interpolate(word, password)),
  );
  onTestFinished(() => redis.stop());
  const call = holding(steady, isSecondEdit);
  const project = await scenario({
    script: call.script,
    config: { ...quickGates, remote: "origin" },
    env: { GREENBRANCH_REDIS_URL: redis.url.replace("//", "//:sesame123@") },
  });
  const remote = join(tempDir(), "shop.git");
  project.git("clone", "--quiet", "--bare", ".", remote);
  project.git("remote", "add", "origin", remote);
  const shell = { ...password, ...project.models.env, GREENBRANCH_GIT_URL: remote };
  const [lost, , delivering] = ["agent", "gate", "default"].map((name) =>
    startService(name, shell, redis.url),
  );

  // The base is a commit that only the submitting machine has.
  project.commit({ "unpushed.txt": "" });
  const follower = project.begin("run", "Task-105", "--json", "--no-worker");
  await Promise.race([call.reached, follower.exited.then(({ stderr }) => expect.fail(stderr))]);
  await killed(lost);
  rmSync(lost.folder, { recursive: true });
  startService("agent", shell, redis.url);
  // As an earlier run of the task would have left it.
  const stale = ["-m", "greenbranch", "refs/heads/task-105-double-numbers", "HEAD"];
  project.git("-C", join(delivering.folder, "repository"), "update-ref", ...stale);

  expectWhole(project, (await follower.exited).json);
  expect(turnsAsked(project)).toEqual(withSecondEditTwice);

  await project.cli("clean", "--yes", "--force", "--older-than", "0");
  expect(project.git("ls-remote", "origin", "refs/greenbranch/*")).not.toBe("");
  project.commit({ "PLAN.md": "## Task-105: Double numbers\nStatus: done\n" });
  await project.cli("clean", "--yes", "--force", "--older-than", "0");
  expect(project.git("ls-remote", "origin", "refs/greenbranch/*")).toBe("");
});
