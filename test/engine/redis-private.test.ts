import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { appendFile, mkdir, mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Queue, Worker } from "bullmq";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { SetupError } from "../../src/core/errors.ts";
import { type RedisLink, connectRedis } from "../../src/engine/redis/connect.ts";
import { findRedisProgram } from "../../src/engine/redis/server.ts";

const env = { PATH: process.env.PATH };
const SOON = { timeout: 30_000, interval: 10 };
let home: string;

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), "gb-home-"));
  onTestFinished(() => rm(home, { recursive: true }));
});

async function connect(request = {}) {
  const link = await connectRedis({ home, env, ...request });
  onTestFinished(() => link.close());
  return link;
}

async function startUser() {
  const script = join(import.meta.dirname, "redis-support/user.js");
  const child = spawn(process.execPath, [script, home], {
    env,
    detached: true,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  onTestFinished(() => void child.kill("SIGKILL"));
  const [runId] = await once(child.stdout, "data");
  return { child, exited, runId: String(runId).trim() };
}

async function serverField({ client }: RedisLink, name: string) {
  return new RegExp(`${name}:(\\w+)`).exec(await client.info())![1]!;
}

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

const loggedPid = () => Number(/^(\d+):M/m.exec(readFileSync(join(home, "redis/redis.log"), "utf8"))![1]);

/** An environment whose `redis-server` is a shell script around the real one, which it knows as `$real`. */
async function wrappedServer(script: string, name = "redis-server") {
  const bin = join(home, "bin");
  await mkdir(bin, { recursive: true });
  await writeFile(join(bin, name), `#!/bin/sh\nreal='${await findRedisProgram(env)}'\n${script}\n`, {
    mode: 0o755,
  });
  return { PATH: bin };
}

/** Stores a value, stops the server and gives the path of its log of writes. */
async function storedLog() {
  const link = await connect();
  await link.client.set("kept", "yes");
  await link.close();
  const split = join(home, "redis/appendonlydir/appendonly.aof.1.incr.aof");
  return existsSync(split) ? split : join(home, "redis/appendonly.aof");
}

test("is for its owner only, syncs every write and never evicts", async () => {
  await mkdir(join(home, "redis"), { mode: 0o755 });
  const { client } = await connect();
  const setting = async (name: string) => (await client.config("GET", name))[1];

  expect(await Promise.all(["port", "appendonly", "appendfsync", "maxmemory-policy"].map(setting))).toEqual([
    "0",
    "yes",
    "always",
    "noeviction",
  ]);
  expect((await stat(join(home, "redis"))).mode & 0o777).toBe(0o700);
  expect((await stat(join(home, "redis/redis.sock"))).mode & 0o777).toBe(0o600);
});

test("ten processes share one server, which ends with the last and keeps its data", async () => {
  const users = await Promise.all(Array.from({ length: 10 }, startUser));
  expect(new Set(users.map(({ runId }) => runId)).size).toBe(1);
  const pid = loggedPid();

  for (const { child } of users) child.stdin.end();
  expect(await Promise.all(users.map(async ({ exited }) => (await exited)[0]))).toEqual(Array(10).fill(0));
  expect(isRunning(pid)).toBe(false);
  expect(await (await connect()).client.get("users")).toBe("10");
});

test.each(["SIGINT", "SIGKILL"])("outlives a %s to the process group that started it", async (signal) => {
  const starter = await startUser();
  const link = await connect();
  process.kill(-starter.child.pid!, signal);
  await starter.exited;

  expect((await startUser()).runId).toBe(starter.runId);
  expect(await serverField(link, "run_id")).toBe(starter.runId);
});

test("ends when its last user is killed", async () => {
  const { child } = await startUser();
  const pid = loggedPid();
  expect(isRunning(pid)).toBe(true);
  child.kill("SIGKILL");
  await expect.poll(() => isRunning(pid), SOON).toBe(false);
});

test("is started again when killed in use, and a waiting worker carries on", async () => {
  const link = await connect();
  const queue = new Queue("jobs", { connection: link.client }).on("error", () => {});
  const worker = new Worker("jobs", async (job) => job.data * 2, { connection: link.duplicate() }).on(
    "error",
    () => {},
  );
  await worker.waitUntilReady();

  for (const round of [1, 2, 3]) {
    await link.client.set("round", round);
    process.kill(Number(await serverField(link, "process_id")), "SIGKILL");
    expect(await link.client.get("round")).toBe(`${round}`);
    const completed = new Promise((resolve) => worker.once("completed", (_, result) => resolve(result)));
    await queue.add("double", round);
    expect(await completed).toBe(round * 2);
  }
  await worker.close();
});

test("closing does not hang on a frozen server", async () => {
  const link = await connect();
  const pid = Number(await serverField(link, "process_id"));
  await startUser();
  process.kill(pid, "SIGSTOP");
  const unanswered = link.client.ping();
  await link.close();
  await expect(unanswered).rejects.toThrow("closed");
  process.kill(pid, "SIGKILL");
});

test("waits for a server that is still loading", async () => {
  const first = await connect();
  await first.client.eval("for i = 1, 3000 do redis.call('set', 'key' .. i, i) end", 0);
  await first.close();

  const slow = await wrappedServer(`exec "$real" "$@" --key-load-delay 100`);
  const { client } = await connect({ env: slow });
  expect(client.status).toBe("ready");
  expect(await client.dbsize()).toBe(3000);
});

test.each([
  ["half a command", "*3\r\n$3\r\nSET\r\n$4\r\nke"],
  ["half a transaction", "*1\r\n$5\r\nMULTI\r\n*2\r\n$3\r\nDEL\r\n$4\r\nkept\r\n"],
])("recovers a log that ends in %s", async (_, tail) => {
  await appendFile(await storedLog(), tail);
  expect(await (await connect()).client.get("kept")).toBe("yes");
});

test("recovers a log that ends in the zeros of a power cut", async ({ skip }) => {
  const log = await storedLog();
  skip(!log.endsWith(".incr.aof"), "needs Redis 7");
  await appendFile(log, "*3\r\n$3\r\nSE" + "\0".repeat(100_000));
  expect(await (await connect()).client.get("kept")).toBe("yes");
});

test("leaves a log that is damaged in the middle as it is, and says so", async () => {
  const log = await storedLog();
  const damaged = (await readFile(log, "utf8")).replace("*3", "?3");
  await writeFile(log, damaged);

  await expect(connect()).rejects.toThrow(/Bad file format/);
  expect(await readFile(log, "utf8")).toBe(damaged);
});

test("reports a full disk, and finishes the write once there is room", async () => {
  // A limit on file size cuts a write short as a full disk does, and needs no mount.
  const limited = await wrappedServer(`trap '' XFSZ; ulimit -f 64; exec "$real" "$@"`);
  const onFault = vi.fn();
  const { client } = await connect({ env: limited, onFault });
  await client.set("kept", "yes");

  const write = client.set("large", "x".repeat(100_000));
  await expect.poll(() => onFault.mock.calls[0]?.[0].message, SOON).toMatch(/is full/);
  await wrappedServer(`exec "$real" "$@"`);

  expect(await write).toBe("OK");
  expect(await client.get("kept")).toBe("yes");
  expect(onFault).toHaveBeenCalledOnce();
});

test("works in a long home with spaces and quotes, and tidies its shortcut", async () => {
  const link = await connect({ home: join(home, `it's a "long" $name `.repeat(8)) });
  expect(await link.client.ping()).toBe("PONG");
  await link.close();
  expect(existsSync(dirname(link.client.options.path!))).toBe(false);
});

test("takes valkey-server when there is no redis-server", async () => {
  const link = await connect({ env: await wrappedServer(`exec "$real" "$@"`, "valkey-server") });
  expect(await link.client.ping()).toBe("PONG");
});

test("says how to get a server when there is none", async () => {
  const attempt = connect({ env: { PATH: home } });
  await expect(attempt).rejects.toThrow(SetupError);
  await expect(attempt).rejects.toThrow("greenbranch doctor --fix");
});

test("names the setting when the home cannot be used", async () => {
  await writeFile(join(home, "file"), "");
  await expect(connect({ home: join(home, "file") })).rejects.toThrow("GREENBRANCH_HOME");
});
