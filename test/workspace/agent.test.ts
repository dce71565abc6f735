import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished, vi } from "vitest";
import { createRepo, tempDir, workspaceFor, writeFiles } from "../support/repo.ts";

const TOKEN = "git-token-0123456789";

async function lease(settings = {}) {
  const repo = createRepo({ "a.txt": "one\n" }, { env: { GREENBRANCH_GIT_TOKEN: TOKEN } });
  const workspace = await workspaceFor(repo, settings);
  const commit = repo.git("rev-parse", "HEAD");
  const checkout = await workspace.lease({ commit, base: commit, signal: new AbortController().signal });
  onTestFinished(() => checkout.release());
  const start = (command, login = { copied: [], renewable: [] }) =>
    checkout.startAgent({ command, home: "test", login, readable: [], env: {}, timeoutMs: 60_000 });
  const outputOf = async (command, login?) => {
    const agent = await start(command, login);
    return (await Promise.all([text(agent.stdout), agent.ended]))[0];
  };
  return { repo, checkout, start, outputOf };
}

it.runIf(process.platform === "linux")(
  "holds an agent still during a snapshot, and ends it with the lease",
  async () => {
    const { checkout, start } = await lease();
    const agent = await start("while :; do echo x >> count; sleep 0.01; done");
    const size = () => statSync(join(checkout.root, "count")).size;
    await vi.waitFor(size, { timeout: 60_000 });

    const sizes = [];
    await checkout.snapshot(() => {
      sizes.push(size());
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
      return sizes.push(size()) > 0;
    });
    expect(sizes).toEqual([sizes[0], sizes[0]]);
    await vi.waitFor(() => expect(size()).toBeGreaterThan(sizes[0]), { timeout: 60_000 });

    await checkout.release();
    expect(await agent.ended).toMatchObject({ exitCode: null, timedOut: false });
  },
);

it("keeps the git token and hidden paths from gates and agents, whatever else the config shows", async () => {
  const shown = tempDir();
  writeFiles(shown, { "open.txt": "open\n", "answers/key.txt": "hidden\n" });
  const sandbox = {
    network: false,
    read: [shown],
    hide: [join(shown, "answers")],
    env: ["GREENBRANCH_GIT_TOKEN"],
  };
  const { checkout, outputOf } = await lease({ sandbox });
  const look = `cat ${shown}/open.txt ${shown}/answers/key.txt 2>/dev/null; echo "<$GREENBRANCH_GIT_TOKEN>"`;

  expect(await outputOf(look)).toBe("open\n<>\n");
  expect((await checkout.run(`${look} ${TOKEN}`, { timeoutMs: 60_000 })).output).toBe(
    "open\n<> [redacted]\n",
  );
});

it.each([{}, { sandbox: false }])(
  "keeps an agent's home between runs, but not its login (%j)",
  async (settings) => {
    const { repo, outputOf } = await lease(settings);
    writeFiles(repo.env.HOME, { ".agent/token": "mine\n" });
    const login = { copied: [".agent/token"], renewable: [] };

    expect(await outputOf("cd; cat .agent/token; echo changed > .agent/token; : > .agent/notes", login)).toBe(
      "mine\n",
    );
    expect(await outputOf("ls $HOME/.agent")).toBe("notes\n");
    expect(readFileSync(join(repo.env.HOME, ".agent/token"), "utf8")).toBe("mine\n");
  },
);
