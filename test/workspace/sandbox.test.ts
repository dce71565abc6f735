import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { probeSandbox } from "../../src/workspace/sandbox-probe.ts";
import { cleanEnv, createRepo, homeOf, tempDir, writeFiles } from "../support/repo.ts";
import { lease, listen } from "./support.ts";

const connect = (...address: unknown[]) =>
  `node -e 'net.connect(...${JSON.stringify(address)}).on("connect", () => process.exit(0)).on("error", () => process.exit(9))'`;

function writeProgram(folder: string, path: string, script: string) {
  writeFiles(folder, { [path]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(folder, path), 0o755);
}

test("the user's home and checkout can be neither read nor written", async () => {
  const repo = createRepo({ a: "tracked" });
  const home = repo.env.HOME!;
  writeFiles(home, { ".ssh/id": "private", "data/shared": "shared" });
  // With the home folder itself on PATH, hiding must win over showing.
  repo.env.PATH += `:${home}`;
  const checkout = await lease(repo, { sandbox: { network: false, read: ["~/data"], env: [] } });
  const files = [
    `${home}/.ssh/id`,
    `${home}/.npmrc`,
    `${repo.root}/a`,
    `${repo.root}/.git/config`,
    "../git/HEAD",
    `${home}/data/shared`,
    "~/data/shared",
  ];
  expect((await checkout.sh(`cat ${files.join(" ")} 2>/dev/null`)).output).toBe("sharedshared");
  const targets = [
    home,
    `${home}/data`,
    repo.root,
    `${repo.root}/.git/objects`,
    join(checkout.root, ".."),
  ].map((folder) => `${folder}/written`);
  await checkout.sh(`touch ${targets.join(" ")}`);
  expect(targets.filter((path) => existsSync(path))).toEqual([]);
  expect((await checkout.sh("touch file ~/file $TMPDIR/file")).exitCode).toBe(0);
});

test("toolchains in the home folder work, without what lies beside them", async () => {
  const repo = createRepo({});
  const home = repo.env.HOME!;
  writeProgram(home, ".nvm/versions/v1/bin/first", 'cat "$(dirname "$0")/../lib/data" ~/.rustup/data');
  writeProgram(home, "apps/second/bin/second", "echo second");
  writeProgram(home, "sdk/go/bin/third", 'cat "$(dirname "$0")/../src/runtime/extern.go"');
  writeFiles(home, {
    "sdk/go/src/runtime/extern.go": "package runtime",
    "apps/second/src/notes": "private",
    ".nvm/versions/v1/lib/data": "lib ",
    ".rustup/data": "rustup ",
    ".local/share/keyring": "private",
    ".cargo/credentials.toml": "private",
    ".cargo/config.toml": '[registry]\ntoken = "private"\ndefault = "ours"',
  });
  for (const folder of [".local/bin", ".cargo/bin"]) mkdirSync(join(home, folder));
  symlinkSync(join(home, "apps/second/bin/second"), join(home, ".local/bin/second"));
  symlinkSync(join(home, ".nvm/versions/v1"), join(home, "current"));
  repo.env.PATH = `${home}/current/bin:${home}/.local/bin:${home}/.cargo/bin:${home}/sdk/go/bin:${repo.env.PATH}`;
  const checkout = await lease(repo);
  expect((await checkout.sh("first; second; third")).output).toBe("lib rustup second\npackage runtime");
  const { output } = await checkout.sh(
    `cat ${home}/.local/share/keyring ${home}/apps/second/src/notes ${home}/.cargo/*.toml ~/.cargo/*.toml`,
  );
  expect(output).toContain("ours");
  expect(output).not.toContain("private");
});

test.each([false, true])("with network: %s, a socket in our home is out of reach", async (network) => {
  const repo = createRepo({});
  const checkout = await lease(repo, { sandbox: { network, read: [repo.env.HOME, homeOf(repo)], env: [] } });
  const socket = join(homeOf(repo), "redis.sock");
  await listen(createServer(), socket);
  const port = await listen(createServer((client) => client.destroy()));
  expect((await checkout.sh(connect(socket))).exitCode).toBe(9);
  expect((await checkout.sh(connect(port, "127.0.0.1"))).exitCode).toBe(
    network || process.platform === "darwin" ? 0 : 9,
  );
});

test("a test can reach a server that it starts itself", async () => {
  const checkout = await lease(createRepo({}));
  const script = `const server = http.createServer((_, reply) => reply.end()).listen(0, "localhost", () =>
    http.get("http://localhost:" + server.address().port, ({ statusCode }) => { console.log(statusCode); process.exit(); }))`;
  expect((await checkout.sh(`node -e '${script}'`)).output).toBe("200\n");
});

test.each([true, false])("with sandbox: %s, the environment is allow-listed", async (sandboxed) => {
  const repo = createRepo(
    {},
    { env: { OPENAI_API_KEY: "dummy-key-123", OTHER: "1", WANTED: "yes", NO_COLOR: "1", TZ: "UTC" } },
  );
  const checkout = await lease(repo, {
    sandbox: sandboxed && { network: false, read: [], env: ["WANTED", "OPENAI_API_KEY"] },
  });
  const { output } = await checkout.sh('echo "$OPENAI_API_KEY,$OTHER,$NO_COLOR,$CI,$TZ,$WANTED"');
  expect(output).toBe(`,,,true,UTC,${sandboxed ? "yes" : ""}\n`);
});

describe("the probe", () => {
  test("passes with a sandbox that works", async () => {
    await expect(probeSandbox(cleanEnv())).resolves.toBeUndefined();
  });

  test.runIf(process.platform === "linux").each([
    ["is missing", undefined, /bwrap is not on PATH.*doctor --fix/],
    ["cannot start", "echo no namespaces; exit 1", /no namespaces.*AppArmor/],
    [
      "confines nothing",
      'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
      /could write outside its folder, read a hidden file, reach/,
    ],
  ])("refuses when bubblewrap %s, and so does a lease", async (_, script, message) => {
    const repo = createRepo({});
    const PATH = tempDir();
    symlinkSync(await which("git"), join(PATH, "git"));
    if (script) writeProgram(PATH, "bwrap", script);
    await expect(probeSandbox({ PATH })).rejects.toThrow(message);
    await expect(lease({ ...repo, env: { ...repo.env, PATH } })).rejects.toThrow(message);
  });
});
