import { chmodSync, cpSync, existsSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SetupError } from "../../src/core/errors.ts";
import { projectId } from "../../src/workspace/project-id.ts";
import { openRepository } from "../../src/workspace/repository.ts";
import { cleanEnv, createRepo, tempDir, writeFiles } from "../support/repo.ts";

async function open(files, options?) {
  const repo = createRepo(files, options);
  return {
    repo,
    repository: await openRepository(repo.root, repo.env),
    start: repo.git("rev-parse", "HEAD"),
  };
}

describe("opening", () => {
  test("works from a subfolder of a linked worktree", async () => {
    const repo = createRepo({ "src/a": "" });
    const linked = join(tempDir(), "linked");
    repo.git("worktree", "add", linked);
    expect(await openRepository(join(linked, "src"), repo.env)).toMatchObject({
      root: linked,
      commonDirectory: join(repo.root, ".git"),
    });
  });

  test("names the cause when it cannot", async () => {
    const repo = createRepo({});
    const empty = tempDir();
    await expect(openRepository(empty, cleanEnv())).rejects.toThrow("not inside a git repository");
    repo.git("init", empty);
    await expect(openRepository(empty, cleanEnv())).rejects.toThrow("no commit yet");
    await expect(openRepository(repo.root, { PATH: empty })).rejects.toEqual(
      new SetupError("git is not on PATH. Install git 2.38 or later."),
    );
  });
});

test("changes carry exact names and line numbers", async () => {
  const long = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
  const { repo, repository, start } = await open({
    "old.txt": long,
    'q "é".txt': "a\r\n-- b\r\n",
    link: "x\n",
    gone: "bye\n",
    "run.sh": "",
  });
  repo.git("config", "diff.noprefix", "true");
  writeFiles(repo.root, { link: null });
  symlinkSync("target", join(repo.root, "link"));
  chmodSync(join(repo.root, "run.sh"), 0o755);
  const end = repo.commit({
    "old.txt": null,
    "new.txt": `${long}10\n`,
    'q "é".txt': "a\r\n++ c\r\ndiff --git x",
    gone: null,
    "pic.bin": "\0\x01",
  });
  expect(await repository.changes(start, end)).toMatchObject([
    { status: "deleted", path: "gone", removed: [{ line: 1, text: "bye" }] },
    { status: "modified", path: "link", added: [{ text: "target" }], removed: [{ text: "x" }] },
    {
      status: "renamed",
      path: "new.txt",
      oldPath: "old.txt",
      added: [{ line: 10, text: "10" }],
      removed: [],
    },
    { status: "added", path: "pic.bin", binary: true },
    {
      path: 'q "é".txt',
      binary: false,
      added: [
        { line: 2, text: "++ c" },
        { line: 3, text: "diff --git x" },
      ],
      removed: [{ line: 2, text: "-- b" }],
    },
    { status: "modified", path: "run.sh", added: [] },
  ]);
  expect((await repository.diffStat(start, end)).files.slice(2, 4)).toEqual([
    { path: "new.txt", added: 1, removed: 0 },
    { path: "pic.bin", added: 0, removed: 0 },
  ]);
  const diff = await repository.diff(start, end, { exclude: ["gone"] });
  expect(diff).toContain("+++ b/new.txt");
  expect(diff).not.toContain("bye");
});

test("trees are edited and committed without touching the user's checkout", async () => {
  const { repo, repository, start } = await open({ a: "1", "dir/b": "2", "dir/c": "3" });
  writeFiles(repo.root, { a: "dirty", "new/file": "" });
  const tree = await repository.editTree(start, { a: null, "dir/b": "two", "dir/d": "4", missing: null });
  expect(await repository.listFiles(tree)).toEqual(["dir/b", "dir/c", "dir/d"]);
  expect(await repository.readFile(tree, "dir/b")).toBe("two");
  expect(await repository.readFile(tree, "dir")).toBeUndefined();
  expect(await repository.takePaths(tree, start, ["a", "dir"])).toBe(await repository.treeOf(start));
  await expect(repository.editTree(start, { "../out": "" })).rejects.toThrow("../out");

  repo.git("config", "commit.gpgSign", "true");
  const request = { tree, parents: [start], message: "feat: é", at: 1_700_000_000_000 };
  const commit = await repository.commit(request);
  expect(await repository.commit(request)).toBe(commit);
  expect(repo.git("log", "-1", "--format=%an %at %s", commit)).toBe("greenbranch 1700000000 feat: é");
  repo.git("config", "user.name", "Ada");
  repo.git("config", "user.email", "ada@example.com");
  expect(repo.git("log", "-1", "--format=%an", await repository.commit(request))).toBe("Ada");
  expect([await repository.isAncestor(start, commit), await repository.isAncestor(commit, start)]).toEqual([
    true,
    false,
  ]);
  expect(await repository.uncommittedPaths()).toEqual(["a", "new/file"]);
  await repository.exclude(["/new/file"]);
  expect(await repository.uncommittedPaths()).toEqual(["a"]);
});

test("a merge reports conflicts and keeps their markers", async () => {
  const { repo, repository, start } = await open({ a: "1\n" });
  const ours = repo.commit({ a: "2\n" });
  repo.git("checkout", "--detach", start);
  expect((await repository.merge(ours, repo.commit({ b: "" }))).conflicts).toEqual([]);
  const { tree, conflicts } = await repository.merge(ours, repo.commit({ a: "3\n" }));
  expect(conflicts).toEqual(["a"]);
  expect(await repository.readFile(tree, "a")).toContain("<<<<<<<");
});

describe("branches", () => {
  test("move by compare-and-swap, and run no hook", async () => {
    const { repo, repository, start } = await open({ a: "1" });
    const next = repo.commit({ a: "2" });
    writeFiles(repo.root, { ".git/hooks/reference-transaction": "#!/bin/sh\ntouch ran" });
    chmodSync(join(repo.root, ".git/hooks/reference-transaction"), 0o755);
    expect(await repository.moveBranch("task", { from: null, to: start })).toBe("moved");
    expect(await repository.moveBranch("task", { from: null, to: start })).toBe("moved");
    expect(await repository.moveBranch("task", { from: null, to: next })).toBe("diverged");
    expect(await repository.moveBranch("main", { from: next, to: start })).toBe("checked-out");
    expect(await repository.deleteBranch("task", next)).toBe("diverged");
    expect(await repository.deleteBranch("task", start)).toBe("deleted");
    expect(await repository.deleteBranch("task", start)).toBe("deleted");
    expect(await repository.branches()).toEqual([{ name: "main", commit: next }]);
    expect(existsSync(join(repo.root, "ran"))).toBe(false);
  });

  test("are pushed by compare-and-swap", async () => {
    const { repo, repository, start } = await open({ a: "1" });
    const next = repo.commit({ a: "2" });
    const remote = tempDir();
    repo.git("init", "--bare", remote);
    repo.git("remote", "add", "origin", remote);
    const push = (from, to) => repository.pushBranch("origin", "task", { from, to });
    expect([
      await push(null, start),
      await push(null, start),
      await push(null, next),
      await push(start, next),
    ]).toEqual(["moved", "moved", "diverged", "moved"]);
    expect(repo.git("ls-remote", "origin", "task")).toContain(next);
  });

  test("get a name that clashes with none", async () => {
    const { repo, repository } = await open({});
    for (const name of ["Task", "task-2/part", "fix"]) repo.git("branch", name);
    expect(await repository.freeBranchName("task", ["task-3"])).toBe("task-4");
    expect(await repository.freeBranchName("fix/é")).toBe("fix-é");
  });

  test("have a default, whatever it is called", async () => {
    const { repo, repository } = await open({}, { branch: "stable" });
    expect(await repository.defaultBranch()).toBe("stable");
    repo.git("checkout", "-b", "topic/one");
    expect(await repository.defaultBranch()).toBe("topic/one");
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
    expect(await repository.defaultBranch()).toBe("origin/main");
    repo.git("branch", "master");
    repo.git("checkout", "-b", "feature");
    expect(await repository.defaultBranch()).toBe("master");
    const clone = join(tempDir(), "clone");
    repo.git("checkout", "stable");
    repo.git("clone", "--branch", "master", ".", clone);
    expect(await (await openRepository(clone, repo.env)).defaultBranch()).toBe("origin/stable");
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/feature");
    expect(await repository.defaultBranch()).toBe("feature");
  });
});

test("a repository opens though its HEAD is damaged, so that its runs can still be stopped", async () => {
  const repo = createRepo({});
  const head = repo.git("rev-parse", "HEAD");
  const object = `.git/objects/${head.slice(0, 2)}/${head.slice(2)}`;
  writeFiles(repo.root, { [object]: null });
  writeFiles(repo.root, { [object]: "damaged" });
  expect((await openRepository(repo.root, repo.env)).root).toBe(repo.root);
});

describe("a project's id", () => {
  test("is agreed in a race, survives a move and differs in a copy", async () => {
    const { repo, repository } = await open({});
    const ids = await Promise.all(Array.from({ length: 8 }, () => projectId(repository, {})));
    expect(new Set(ids).size).toBe(1);
    cpSync(repo.root, `${repo.root}-copy`, { recursive: true });
    renameSync(repo.root, `${repo.root}-moved`);
    const idAt = async (suffix) => projectId(await openRepository(repo.root + suffix, repo.env), {});
    expect(await idAt("-moved")).toBe(ids[0]);
    expect(await idAt("-copy")).not.toBe(ids[0]);
  });

  test("follows the remote however it is spelt, unless one is given", async () => {
    const { repo, repository } = await open({});
    const idFor = (url) => (
      repo.git("config", "remote.origin.url", url),
      projectId(repository, { remote: "origin" })
    );
    const id = await idFor("git@example.com:Acme/shop.git");
    expect(await idFor("https://me:token@example.com/acme/shop/")).toBe(id);
    expect(await idFor("ssh://git@example.com:22/acme/shop")).toBe(id);
    expect(await idFor("https://example.com/other/shop")).not.toBe(id);
    expect(await idFor("file:///srv/shop.git")).toBe(await idFor("/srv/shop"));
    expect(await projectId(repository, { project: "shop", remote: "origin" })).toBe("shop");
    expect(await projectId(repository, { project: "a:{b} *" })).toMatch(/^[\w.-]+$/);
    await expect(projectId(repository, { remote: "missing" })).rejects.toThrow('no remote "missing"');
  });
});
