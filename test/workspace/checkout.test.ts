import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listCheckouts, removeIdleCheckouts } from "../../src/workspace/pool.ts";
import { createRepo, homeOf, tempDir, workspaceFor, writeFiles } from "../support/repo.ts";
import { lease, startWorker } from "./support.ts";

describe("a snapshot", () => {
  test("holds edits, new files, deletions, modes and links, and nothing ignored", async () => {
    const repo = createRepo(
      {
        ".gitignore": "dist\n",
        "a b/é.txt": "one\n",
        gone: "x",
        "was-file": "x",
        "run.sh": "",
        "Cargo.toml": "",
        "src/target/kept": "",
      },
      { name: "my répo" },
    );
    const checkout = await lease(repo);
    await checkout.sh(`echo two > "a b/é.txt"; rm gone was-file; chmod +x run.sh; ln -s /etc/passwd link; mkfifo pipe
      mkdir -p dist node_modules/x .venv target was-file; touch Cargo.lock src/target/new
      for folder in dist node_modules/x .venv target was-file; do echo y > $folder/file; done`);
    const tree = await checkout.snapshot();
    const files = [
      ".gitignore",
      "Cargo.toml",
      "a b/é.txt",
      "link",
      "run.sh",
      "src/target/kept",
      "src/target/new",
      "was-file/file",
    ];
    expect(await checkout.workspace.repository.listFiles(tree)).toEqual(files);
    expect(await checkout.listFiles()).toEqual(files);
    expect(repo.git("show", `${tree}:a b/é.txt`)).toBe("two");
    expect(repo.git("show", `${tree}:link`)).toBe("/etc/passwd");
    expect(repo.git("ls-tree", tree, "run.sh")).toMatch(/^100755/);
  });

  test("follows no symlink that replaced a folder, and nor does the next lease", async () => {
    const outside = tempDir();
    writeFiles(outside, { file: "private" });
    const repo = createRepo({ "src/file": "public" });
    const first = await lease(repo);
    await first.sh(`rm -r src; ln -s ${outside} src`);
    expect(await first.workspace.repository.listFiles(await first.snapshot())).toEqual(["src"]);
    await first.release();
    expect((await (await lease(repo)).sh("cat src/file")).output).toBe("public");
    expect(readFileSync(join(outside, "file"), "utf8")).toBe("private");
  });

  test("takes a nested repository's files, and runs no filter or hook", async () => {
    const marker = join(tempDir(), "ran");
    const repo = createRepo({ a: "1" });
    repo.git("config", "filter.mark.clean", `touch ${marker}; cat`);
    const checkout = await lease(repo);
    await checkout.sh(
      `git config core.fsmonitor "touch ${marker}"; echo '* filter=mark' > .gitattributes; git init -q sub; echo x > sub/x`,
    );
    expect(await checkout.changed()).toEqual([".gitattributes", "sub/x"]);
    expect(existsSync(marker)).toBe(false);
  });

  test("past the size limit is refused, and works again once the excess is gone", async () => {
    const checkout = await lease(createRepo({ a: "1" }), {
      install: { command: "true", manager: null, directory: "." },
    });
    await checkout.sh("dd if=/dev/null of=huge.bin bs=1048576 seek=101; echo 2 > a");
    await expect(checkout.snapshot()).rejects.toThrow(/102 MB.*huge\.bin.*limit is 100 MB/);
    expect(await checkout.install()).toMatchObject({
      exitCode: 1,
      output: expect.stringContaining("huge.bin"),
    });
    await checkout.sh("rm huge.bin");
    expect(await checkout.changed()).toEqual(["a"]);
  });
});

describe("a lease", () => {
  test("reuses a folder but nothing that was written in it", async () => {
    const repo = createRepo({ ".gitignore": "*.log\n", "src/a": "one" });
    const first = await lease(repo);
    await first.sh(`cp -p src/a /tmp/a; printf two > src/a; touch -r /tmp/a src/a; mkdir src/.git locked; touch x.log src/.git/x locked/x ~/x
      chmod 0 locked; git config alias.planted status`);
    await first.snapshot();
    await first.release();
    await expect(first.sh("true")).rejects.toThrow("released");
    const second = await lease(repo);
    expect(second.root).toBe(first.root);
    const { output } = await second.sh(
      "cat src/a; echo; find . -path ./.git -prune -o -print | sort; ls ~; git config alias.planted",
    );
    expect(output).toBe("one\n.\n./.gitignore\n./src\n./src/a\n");
  });

  test.runIf(process.platform === "linux")("drops a file whose name is not UTF-8", async () => {
    const repo = createRepo({ a: "" });
    const first = await lease(repo);
    expect((await first.sh(`touch "$(printf '\\377')"; ls | wc -l`)).output).toBe("2\n");
    await first.release();
    expect((await (await lease(repo)).sh("ls")).output).toBe("a\n");
  });

  test("leaves the user's repository as it was, whatever git variables are inherited", async () => {
    const repo = createRepo({ "a.txt": "one\n" });
    repo.git("config", "core.autocrlf", "true");
    writeFiles(repo.root, { "a.txt": "dirty\n" });
    const state = () =>
      ["index", "config", "HEAD", "../a.txt"].map((name) => readFileSync(join(repo.root, ".git", name)));
    const before = state();
    const checkout = await lease({
      ...repo,
      env: { ...repo.env, GIT_DIR: "/nowhere", GIT_INDEX_FILE: join(repo.root, ".git/index") },
    });
    expect(await checkout.changed()).toEqual([]);
    const { output } = await checkout.sh(
      "echo two >> a.txt; git status --short; git log --format=%s; git diff | tail -2",
    );
    expect(output).toBe(" M a.txt\nStart\n one\n+two\n");
    expect(await checkout.changed()).toEqual(["a.txt"]);
    expect(state()).toEqual(before);
  });

  test("holds a submodule's files, and undoes changes to them", async () => {
    const repo = createRepo({ a: "1" });
    repo.git(
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "add",
      "--name",
      "other",
      createRepo({ "lib.txt": "library" }).root,
      "vendor/lib",
    );
    repo.commit({});
    const first = await lease(repo);
    expect(
      (await first.sh("cat vendor/lib/lib.txt; echo x > vendor/lib/lib.txt; touch vendor/lib/new")).output,
    ).toBe("library");
    expect(await first.changed()).toEqual([]);
    await first.release();
    expect((await (await lease(repo)).sh("cat vendor/lib/*; ls vendor/lib; git status --short")).output).toBe(
      "librarylib.txt\n",
    );
  });

  test.each([
    ["--depth=1", "HEAD", "2"],
    ["--filter=blob:none", "HEAD~", "1"],
  ])("works in a clone made with %s", async (flag, revision, content) => {
    const origin = createRepo({ a: "1" });
    origin.commit({ a: "2" });
    origin.git("config", "uploadpack.allowFilter", "true");
    const root = join(tempDir(), "clone");
    origin.git("clone", flag, `file://${origin.root}`, root);
    const checkout = await lease({ ...origin, root }, { commit: origin.git("rev-parse", revision) });
    expect(await checkout.sh("cat a; git rev-list --count HEAD")).toMatchObject({
      exitCode: 0,
      output: `${content}1\n`,
    });
  });

  test("runs commands in the sub-project", async () => {
    const checkout = await lease(createRepo({ "apps/web/a": "" }), { directory: "apps/web" });
    expect((await checkout.sh("pwd; rm -r ../web")).output).toBe(`${checkout.root}/apps/web\n`);
    expect((await checkout.sh("true")).exitCode).not.toBe(0);
  });
});

describe("the pool", () => {
  test("gives each lease a folder of its own, and keeps eight warm", async () => {
    const repo = createRepo({ a: "1" });
    const checkouts = await Promise.all(Array.from({ length: 10 }, () => lease(repo, { sandbox: false })));
    expect(new Set(checkouts.map(({ root }) => root)).size).toBe(10);
    await Promise.all(checkouts.map((checkout) => checkout.release()));
    const { repository } = checkouts[0]!.workspace;
    expect(await listCheckouts(homeOf(repo), repository)).toHaveLength(8);

    const busy = await lease(repo);
    expect(await removeIdleCheckouts(homeOf(repo), repository)).toHaveLength(7);
    expect(await listCheckouts(homeOf(repo), repository)).toMatchObject([{ inUse: true }]);
    expect(readdirSync(busy.root)).toContain("a");
  });

  test("leaves a frozen worker its folder and takes back a dead one's", async () => {
    const repo = createRepo({ a: "1" });
    const worker = await startWorker(repo, {});
    worker.child.kill("SIGSTOP");
    expect((await lease(repo)).root).not.toBe(worker.root);
    await worker.kill();
    expect((await lease(repo)).root).toBe(worker.root);
  });
});

test("a kept commit survives garbage collection and reaches another clone", async () => {
  const repo = createRepo({ a: "1" });
  const remote = tempDir();
  const root = join(tempDir(), "clone");
  repo.git("clone", "--bare", ".", remote);
  repo.git("clone", "--no-local", remote, root);
  repo.git("remote", "add", "origin", remote);
  const here = await workspaceFor(repo, { remote: "origin" });
  const make = (message: string) =>
    here.repository.commit({ tree: "HEAD", parents: ["HEAD"], message, at: 0 });
  const [current, stale] = [await make("current"), await make("stale")];
  await here.keep("run-1", current);
  await here.keep("run-1", stale);
  repo.git("gc", "--prune=now");
  expect(await here.repository.resolve(current)).toBe(current);

  await expect((await workspaceFor({ ...repo, root })).obtain(current)).rejects.toThrow("`remote`");
  const there = await workspaceFor({ ...repo, root }, { remote: "origin" });
  await there.obtain(current);
  expect(await there.repository.resolve(current)).toBe(current);
  await expect(there.obtain("1".repeat(40))).rejects.toThrow("git fetch failed");

  expect(await here.repository.keptRuns()).toEqual(["run-1"]);
  await here.repository.dropKept("run-1", "origin");
  expect(await here.repository.keptRuns()).toEqual([]);
  expect(repo.git("ls-remote", "origin", "refs/greenbranch/*")).toBe("");
});
