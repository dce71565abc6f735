import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import which from "which";
import { type SystemProgram, installSystemPrograms } from "../../src/cli/system-packages.ts";
import { SetupError } from "../../src/core/errors.ts";

const ROOT = 0;
const USER = 1000;

/** A machine whose PATH holds only stand-ins for these programs. Each logs its call, then runs its script. */
async function machine(uid: number, programs: Record<string, string>) {
  const bin = await mkdtemp(join(tmpdir(), "gb-bin-"));
  const getuid = vi.spyOn(process, "getuid").mockReturnValue(uid);
  onTestFinished(async () => {
    getuid.mockRestore();
    await rm(bin, { recursive: true });
  });
  const log = join(bin, "log");
  await symlink(await which("env"), join(bin, "env"));
  for (const [name, script] of Object.entries(programs)) {
    await writeFile(join(bin, name), `#!/bin/sh\necho "${name} $*" >>'${log}'\n${script}\n`, { mode: 0o755 });
  }
  const said: string[] = [];
  return {
    said,
    install: (...missing: SystemProgram[]) =>
      installSystemPrograms(missing, { env: { PATH: bin }, say: (message) => said.push(message) }),
    calls: async () => (await readFile(log, "utf8")).trim().split("\n"),
  };
}

test("installs with apt-get even if its refresh fails, and says what it runs", async () => {
  const debian = await machine(ROOT, {
    "apt-get": `[ "$1" = install ] && [ "$DEBIAN_FRONTEND" = noninteractive ]`,
  });
  await debian.install("redis", "bubblewrap");
  expect(await debian.calls()).toEqual([
    "apt-get update",
    "apt-get install -y --no-install-recommends redis-server bubblewrap",
  ]);
  expect(debian.said).toContain("$ apt-get update");
});

test("uses sudo when not root, and tries the next name for Redis", async () => {
  const rhel = await machine(USER, { dnf: "", sudo: `case "$*" in *valkey*) exit 1 ;; esac` });
  await rhel.install("redis", "git");
  expect(await rhel.calls()).toEqual(["sudo dnf install -y valkey git", "sudo dnf install -y redis git"]);
});

test("never runs Homebrew through sudo", async () => {
  const mac = await machine(USER, { brew: "", sudo: "" });
  await mac.install("redis");
  expect(await mac.calls()).toEqual(["brew install redis"]);
});

test.each([
  [USER, { apk: "" }, "As root, run: apk add --no-cache git"],
  [ROOT, { apk: "echo no network >&2; exit 1" }, "no network\nMend that, then run: apk add --no-cache git"],
  [ROOT, {}, "Install git yourself"],
])("as user %i with %o, says what to do by hand", async (uid, programs, advice) => {
  const attempt = (await machine(uid, programs)).install("git");
  await expect(attempt).rejects.toThrow(SetupError);
  await expect(attempt).rejects.toThrow(advice);
});
