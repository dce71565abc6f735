import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepo, tempDir, writeFiles } from "../support/repo.ts";
import { lease, startRegistry } from "./support.ts";

const TOKEN = "dummy-registry-token";
const install = { command: "npm install --no-package-lock", manager: "npm", directory: "." };
const scripted = { manifest: { scripts: { postinstall: "echo built > built" } } };
const manifest = (more = {}) => JSON.stringify({ name: "app", dependencies: { first: "1.0.0" }, ...more });

async function project(files = {}) {
  const registry = await startRegistry(TOKEN, { first: scripted, second: scripted });
  const repo = createRepo({ "package.json": manifest(), ...files });
  registry.useFor(repo);
  return { repo, registry, base: repo.git("rev-parse", "HEAD") };
}

test("checkouts share one install, and nothing written to it survives a lease", async () => {
  const { repo } = await project();
  const [one, two] = [await lease(repo, { install }), await lease(repo, { install })];
  const results = await Promise.all([one.install(), two.install()]);
  expect(results.filter(Boolean)).toMatchObject([{ exitCode: 0 }]);
  const contents = "find node_modules/first node_modules/.vite -type f 2>/dev/null | sort | xargs tail -n 1";
  const clean = (await two.sh(contents)).output;
  expect(clean).toContain("built");
  expect(await one.changed()).toEqual([]);
  expect(statSync(join(one.root, "node_modules/first/index.js")).nlink).toBe(1);

  await one.sh(`cd node_modules; cp -p first/index.js /tmp/old; sed s/first/FIRST/ /tmp/old > first/index.js; touch -r /tmp/old first/index.js
    rm first/built; mkdir .vite; touch .vite/cache first/extra.js "$(printf 'first/\\377')"`);
  expect((await two.sh(contents)).output).toBe(clean);
  await one.release();
  const again = await lease(repo, { install });
  expect(again.root).toBe(one.root);
  expect(await again.install()).toBeNull();
  expect((await again.sh(contents)).output).toBe(clean);
  expect(
    (
      await again.sh(
        "cat ~/.npmrc ../../../installs/home/.npmrc 2>/dev/null; touch ../../../installs/home/.npm/poison",
      )
    ).output,
  ).toMatch(/^touch: /);
});

test("an agent's manifest is installed without its scripts or its registry settings", async () => {
  const { repo, registry, base } = await project();
  const elsewhere = await startRegistry(TOKEN, {});
  const commit = repo.commit({
    "package.json": manifest({
      dependencies: { first: "1.0.0", second: "1.0.0" },
      scripts: { postinstall: "touch node_modules/ran" },
    }),
    ".npmrc": `registry=${elsewhere.url}\nignore-scripts=false`,
  });
  const checkout = await lease(repo, { install, commit, base });
  expect(await checkout.install()).toMatchObject({ exitCode: 0 });
  expect((await checkout.sh("ls node_modules node_modules/*/built")).output).toBe(
    "node_modules/first/built\n\nnode_modules:\nfirst\nsecond\n",
  );
  expect(elsewhere.requests).toEqual([]);
  expect(registry.requests).toContain("/second");
  expect(await checkout.changed()).toEqual([]);
  expect(existsSync(join(checkout.root, "package-lock.json"))).toBe(false);
  expect(await checkout.install()).toBeNull();

  writeFiles(checkout.root, {
    "package.json": manifest({ dependencies: { third: `${elsewhere.url}third.tgz` } }),
  });
  expect(await checkout.install()).toMatchObject({
    exitCode: 1,
    output: expect.stringContaining("must come from the package registry"),
  });
  expect(elsewhere.requests).toEqual([]);
});

test("the project's own scripts run on an agent's source without the user's credentials", async () => {
  const { repo, base } = await project({
    "package.json": manifest({ dependencies: {}, scripts: { prepare: "sh generate.sh" } }),
    "generate.sh": "echo base > generated",
    ".gitignore": "generated",
  });
  const commit = repo.commit({ "generate.sh": "echo agent > generated; cat ~/.npmrc >> generated; true" });
  const checkout = await lease(repo, { install, commit, base });
  expect(await checkout.install()).toMatchObject({ exitCode: 0 });
  expect((await checkout.sh("cat generated")).output).toBe("agent\n");
  await checkout.release();
  const onBase = await lease(repo, { install, commit: base });
  expect(await onBase.install()).toBeNull();
  expect((await onBase.sh("cat generated")).output).toBe("base\n");
});

test("added packages reach the manifest and the lock file, beside uncommitted work", async () => {
  const { repo } = await project({
    "package.json": manifest({ dependencies: {} }),
    "package-lock.json": '{ "name": "app", "lockfileVersion": 3, "packages": { "": { "name": "app" } } }',
  });
  const checkout = await lease(repo, { install: { ...install, command: "npm ci" } });
  for (const name of [
    "--global",
    "a; id",
    "../x",
    "user/repo",
    "x.tgz",
    "x@github:a/b",
    "x@file:..",
    "x@npm:y",
    "https://example.com/x",
    "",
  ]) {
    expect(await checkout.addPackages([name])).toMatchObject({
      exitCode: 1,
      output: expect.stringContaining("is not the name of a package"),
    });
  }
  await checkout.sh("echo work > work.txt");
  expect(await checkout.addPackages(["second@^1"])).toMatchObject({ exitCode: 0 });
  expect(await checkout.changed()).toEqual(["package-lock.json", "package.json", "work.txt"]);
  expect((await checkout.sh("ls node_modules/second; git status --short")).output).toBe(
    "index.js\npackage.json\n M package-lock.json\n M package.json\n?? work.txt\n",
  );

  await checkout.sh("cp package-lock.json ~/lock; sed s/127.0.0.1/localhost/ ~/lock > package-lock.json");
  expect((await checkout.install())?.output).toContain("takes a dependency from localhost:");
  await checkout.sh("cp ~/lock package-lock.json");

  expect((await checkout.addPackages(["invented"])).output).toContain("404");
  expect(await checkout.changed()).toEqual(["package-lock.json", "package.json", "work.txt"]);
  expect((await checkout.sh("ls node_modules")).output).toBe("second\n");
});

test("an install that holds its own path is made anew for each checkout", async () => {
  const repo = createRepo({});
  const settings = { install: { command: "mkdir .venv && pwd > .venv/home", manager: null, directory: "." } };
  for (const checkout of [await lease(repo, settings), await lease(repo, settings)]) {
    await checkout.install();
    expect((await checkout.sh("cat .venv/home")).output).toBe(`${checkout.root}\n`);
  }
});

test("a failed install is reported and tried again, and none is restored through a symlink", async () => {
  const repo = createRepo({ "app/file": "" });
  const base = repo.git("rev-parse", "HEAD");
  const failing = await lease(repo, {
    install: { command: "echo no; exit 4", manager: null, directory: "." },
  });
  expect([await failing.install(), await failing.install()]).toMatchObject([
    { exitCode: 4, output: "no\n" },
    { exitCode: 4 },
  ]);

  const outside = tempDir();
  const checkout = await lease(repo, {
    base,
    install: { command: "mkdir app/node_modules", manager: null, directory: "." },
  });
  await checkout.install();
  await checkout.sh(`rm -r app; ln -s ${outside} app`);
  await checkout.install();
  expect(existsSync(join(outside, "node_modules"))).toBe(false);
});
