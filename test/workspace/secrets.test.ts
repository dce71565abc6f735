import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import which from "which";
import { BoundedOutput } from "../../src/workspace/output.ts";
import { Redactor } from "../../src/workspace/redactor.ts";
import { keysIn } from "../../src/workspace/secrets.ts";
import { createRepo, tempDir, workspaceFor, writeFiles } from "../support/repo.ts";
import { lease } from "./support.ts";

function repoWithSecrets() {
  const env = {
    ANTHROPIC_API_KEY: "dummy-provider-key",
    GREENBRANCH_REDIS_URL: "redis://:redis%2Fword@127.0.0.1",
  };
  const repo = createRepo({ ".gitignore": ".env*\n", "README.md": "See https://docs.example.com" }, { env });
  writeFiles(repo.root, {
    ".env":
      '\uFEFFFIRST=first-value\r\nexport QUOTED="quoted value" # note\r\nDOCS=https://docs.example.com\nMODE=development\nPORT=3000\nAPI=http://localhost:3000',
    "apps/web/.env.local": 'DB=postgres://app:db-pass-word@db/app\nPEM="line-one-abc\nline-two-def"',
  });
  return repo;
}

test("keys, passwords and .env values are redacted, and ordinary values are not", async () => {
  const workspace = await workspaceFor(repoWithSecrets());
  const secrets = [
    "dummy-provider-key",
    "redis/word",
    "first-value",
    "quoted value",
    "quoted%20value",
    "db-pass-word",
    "line-two-def",
    btoa("dummy-provider-key"),
  ];
  expect(secrets.map((secret) => workspace.redact(secret))).toEqual(secrets.map(() => "[redacted]"));
  const ordinary = "https://docs.example.com development 3000 http://localhost:3000";
  expect(workspace.redact(ordinary)).toBe(ordinary);
});

test.each([
  ["is cut short", "kill 0", "before it had finished"],
  ["cannot start", "exit 127", "Cannot start git"],
])("a search that %s is not taken to mean that no file holds a value", async (_, fault, message) => {
  const repo = repoWithSecrets();
  const bin = tempDir();
  const wrapper = `#!/bin/sh\ncase "$*" in *" grep "*) ${fault};; esac\nexec ${await which("git")} "$@"\n`;
  writeFileSync(join(bin, "git"), wrapper, { mode: 0o755 });
  repo.env.PATH = `${bin}:${repo.env.PATH}`;
  // No earlier search has this value, so its answer is not remembered.
  writeFiles(repo.root, { ".env": `FOLDER=${bin}` });
  await expect(workspaceFor(repo)).rejects.toThrow(message);
});

test("a secret reaches neither output nor a snapshot, even without the sandbox", async () => {
  const repo = repoWithSecrets();
  const checkout = await lease(repo, { sandbox: false });
  const { output } = await checkout.sh(
    `printf '\\377 first-value' > copy; ln -s first-value link; touch first-value; printf 'first-\\033[1mvalue'`,
  );
  expect(output).toBe("[redacted]");
  expect(await checkout.changed()).toEqual(["copy"]);
  const tree = await checkout.snapshot();
  expect(repo.git("show", `${tree}:copy`)).toBe("\uFFFD [redacted]");
  expect(repo.git("cat-file", "-s", `${tree}:copy`)).toBe("12");
});

test("without the sandbox, `env` passes variables on, but never a provider's key", async () => {
  const repo = repoWithSecrets();
  Object.assign(repo.env, { WANTED: "yes", APP_TOKEN: "token-of-the-app" });
  const checkout = await lease(repo, { sandbox: false, env: ["WANTED", "APP_TOKEN", "ANTHROPIC_API_KEY"] });
  expect((await checkout.sh("echo $WANTED $APP_TOKEN $ANTHROPIC_API_KEY")).output).toBe("yes [redacted]\n");
});

test("a password in a registry's URL or in a variable that is passed on is redacted", async () => {
  const repo = createRepo({}, { env: { DATABASE_URL: "postgres://app:database-word@db/app" } });
  writeFiles(repo.env.HOME!, { ".pip/pip.conf": "index-url = https://me:index-word@example.com/simple" });
  const workspace = await workspaceFor(repo, { env: ["DATABASE_URL"] });
  expect(workspace.redact("database-word index-word example.com")).toBe("[redacted] [redacted] example.com");
});

test("an install's output hides the token that the project's own settings name", async () => {
  const repo = createRepo(
    { ".npmrc": "//example.com/:_authToken=${NPM_TOKEN}" },
    { env: { NPM_TOKEN: "token-of-the-registry" } },
  );
  const install = { command: "echo $NPM_TOKEN", manager: null, directory: "." };
  expect((await (await lease(repo, { install, sandbox: false })).install())?.output).toBe("[redacted]\n");
});

test("the git token is a key wherever keys are looked for", () => {
  expect(keysIn({ GREENBRANCH_GIT_TOKEN: "dummy-git-token" })).toEqual(["dummy-git-token"]);
});

test("secrets that overlap leave no part of either", () => {
  expect(new Redactor(["AAAABBBB", "BBBBCCCC"]).redact("x AAAABBBBCCCC y")).toBe("x [redacted] y");
});

test("no part of a secret survives the cut in long output", async () => {
  const secret = "§".repeat(100);
  const half = 512 * 1024;
  const near = fc.integer({ min: half - 300, max: half + 100 });
  const property = fc.property(
    near,
    near,
    fc.nat(half * 2),
    fc.integer({ min: 5000, max: 2_000_000 }),
    (before, after, between, chunk) => {
      const bytes = Buffer.from(["a".repeat(before), "b".repeat(between), "c".repeat(after)].join(secret));
      const bounded = new BoundedOutput();
      for (let at = 0; at < bytes.length; at += chunk) bounded.write(bytes.subarray(at, at + chunk));
      const { output } = bounded.finish(new Redactor([secret]));
      expect(output.includes("§")).toBe(false);
      expect(output.startsWith("a".repeat(half - 2000)) && output.endsWith("c".repeat(half - 2000))).toBe(
        true,
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
