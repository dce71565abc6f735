import { fork } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { startStore } from "./store.mjs";

const PATIENCE_MS = 30_000;

/** Starts the API under test as a process of its own, on loopback, before a store of ours. */
export async function startApi() {
  const store = await startStore();
  const port = await freePort();
  const child = fork("src/main.js", {
    execArgv: ["--expose-gc", "--import", new URL("probe.mjs", import.meta.url).href],
    env: { ...process.env, PORT: String(port), STORE_URL: store.url },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });

  async function call(path, { key = "key-0", method = "GET" } = {}) {
    const headers = key ? { "x-api-key": key } : {};
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const sent = request({ host: "127.0.0.1", port, path, method, headers, signal }).end();
    const [response] = await once(sent, "response");
    const body = await text(response);
    return { status: response.statusCode, headers: response.headers, body, json: () => JSON.parse(body) };
  }

  const deadline = Date.now() + PATIENCE_MS;
  while (!(await call("/", { key: null }).catch(() => false))) {
    if (child.exitCode !== null || Date.now() > deadline) throw new Error("The API did not start.");
    await sleep(25);
  }
  async function retainedBytes() {
    child.send("measure");
    return (await once(child, "message", { signal: AbortSignal.timeout(PATIENCE_MS) }))[0];
  }
  return { store, call, retainedBytes };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
