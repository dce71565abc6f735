import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findRedisProgram } from "../../src/engine/redis/server.ts";

export interface TestRedis {
  readonly url: string;
  /** Ends the server as `kill -9` does. Its data stays. */
  kill(): Promise<void>;
  /** Kills the server if it is running, then starts it on the same port and data. */
  restart(): Promise<void>;
  /** Ends the server and removes its data. */
  stop(): Promise<void>;
}

const DURABLE = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""];
const READY = /Ready to accept connections/;

/** A real Redis on a loopback port: a local program, or a container with TEST_REDIS=docker. */
export function startRedis(): Promise<TestRedis> {
  return process.env.TEST_REDIS === "docker" ? startContainer() : startLocalRedis();
}

/** `settings` gives further arguments for the server, which override the durable defaults. */
export async function startLocalRedis(settings: string[] = []): Promise<TestRedis> {
  const program = await findRedisProgram(process.env);
  if (!program) throw new Error("Redis is not installed. `npm test` installs it.");
  const dir = await mkdtemp(join(tmpdir(), "greenbranch-redis-"));
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", dir, ...DURABLE, ...settings];

  let kill = await launch(program, args);
  return {
    url: `redis://127.0.0.1:${port}`,
    kill: () => kill(),
    async restart() {
      await kill();
      kill = await launch(program, args);
    },
    async stop() {
      await kill();
      await rm(dir, { recursive: true, force: true });
    },
  };
}

async function launch(program: string, args: string[]) {
  // The shell kills the server when its input ends, so a test that crashes leaves no server behind.
  const script = `exec 3<&0; "$@" & server=$!; { read -r _ <&3; kill -9 $server; } >&- & wait $server`;
  const shell = spawn("/bin/sh", ["-c", script, "sh", program, ...args], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(shell, "exit");
  let output = "";
  await new Promise<void>((resolve, reject) => {
    shell.stdout.on("data", (chunk) => READY.test((output += chunk)) && resolve());
    shell.once("close", () => reject(new Error(`Redis did not start:\n${output}`)));
  });
  return async () => {
    shell.stdin.destroy();
    await exited;
  };
}

async function startContainer(): Promise<TestRedis> {
  const { GenericContainer, Wait, getContainerRuntimeClient } = await import("testcontainers");
  // A fixed host port keeps the URL the same across restarts.
  const port = await freePort();
  const container = await new GenericContainer("redis:7-alpine")
    .withCommand(["redis-server", ...DURABLE])
    .withExposedPorts({ container: 6379, host: port })
    .withWaitStrategy(Wait.forLogMessage(READY))
    .start();
  const runtime = await getContainerRuntimeClient();
  return {
    url: `redis://${container.getHost()}:${port}`,
    kill: () => runtime.container.stop(runtime.container.getById(container.getId()), { timeout: 0 }),
    restart: () => container.restart({ timeout: 0 }),
    async stop() {
      await container.stop();
    },
  };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
