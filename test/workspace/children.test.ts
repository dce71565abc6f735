import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runOnHost } from "../../src/workspace/process.ts";
import { cleanEnv, createRepo, tempDir, writeFiles } from "../support/repo.ts";
import { lease, listen, startWorker } from "./support.ts";

/** Starts two descendants, one in a session of its own. Each holds a connection open for as long as it lives. */
async function family() {
  const server = createServer();
  const port = await listen(server);
  const ends: Promise<unknown>[] = [];
  const started = new Promise<void>((resolve) =>
    server.on("connection", (socket) => ends.push(once(socket.resume(), "close")) === 2 && resolve()),
  );
  const repo = createRepo({
    "stay.js": `require("net").connect(${port}, "127.0.0.1", () => console.log("up"));`,
    "family.js": `for (const detached of [false, true]) require("child_process").spawn("node", ["stay.js"], { detached, stdio: "inherit" });`,
  });
  return {
    repo,
    command: "trap '' TERM; node family.js",
    started,
    ended: async () => (await Promise.all(ends)).length,
  };
}

describe.each([
  ["in the sandbox", { network: true, read: [], env: [] }],
  ["without it", false],
])("%s", (_, sandbox) => {
  test("an abort ends the whole tree", async () => {
    const { repo, command, started, ended } = await family();
    const stop = new AbortController();
    const running = (await lease(repo, { sandbox, signal: stop.signal })).sh(command);
    await started;
    stop.abort(new Error("cancelled"));
    await expect(running).rejects.toThrow("cancelled");
    expect(await ended()).toBe(2);
  });

  test("the worker's death ends the whole tree", async () => {
    const { repo, command, started, ended } = await family();
    const worker = await startWorker(repo, { sandbox, command });
    await started;
    await worker.kill();
    expect(await ended()).toBe(2);
  });

  test("a command that exits leaves none of its tree", async () => {
    const { repo, started, ended } = await family();
    const checkout = await lease(repo, { sandbox });
    const running = checkout.sh("node family.js & until [ -e go ]; do sleep 0.05; done");
    await started;
    writeFiles(checkout.root, { go: "" });
    expect([(await running).exitCode, await ended()]).toEqual([0, 2]);
  });

  test("a deadline ends a command, and so does its shell's exit", async () => {
    const checkout = await lease(createRepo({}), { sandbox });
    expect(await checkout.run("sleep 600", { timeoutMs: 100 })).toMatchObject({
      exitCode: null,
      timedOut: true,
    });
    expect(await checkout.sh("sleep 600 & echo out; echo err >&2; exit 3")).toMatchObject({
      exitCode: 3,
      timedOut: false,
      output: "out\nerr\n",
    });
  });
});

test("input is closed, and colour is stripped", async () => {
  const checkout = await lease(createRepo({}));
  expect((await checkout.sh("cat; printf '\\033[31mred\\033[0m'")).output).toBe("red");
  expect(await checkout.sh("x".repeat(200_000))).toMatchObject({
    exitCode: 1,
    output: expect.stringContaining("limited"),
  });
});

test("of 500 MB of output, the head and tail are kept", async () => {
  const checkout = await lease(createRepo({}));
  const { output, truncated } = await checkout.sh("echo first; head -c 500000000 /dev/zero; echo last");
  expect(truncated).toBe(true);
  expect(output.length).toBeLessThan(2 ** 20);
  expect([output.slice(0, 6), output.slice(-5)]).toEqual(["first\n", "last\n"]);
});

test("a command on the host gets the whole environment, and its keys are redacted", async () => {
  const cwd = tempDir();
  const env = cleanEnv({ MINE: "mine", GEMINI_API_KEY: "dummy-key-123" });
  const { output } = await runOnHost("touch here; echo $MINE $GEMINI_API_KEY", {
    cwd,
    env,
    timeoutMs: 60_000,
  });
  expect(output).toBe("mine [redacted]\n");
  expect(existsSync(join(cwd, "here"))).toBe(true);
});
