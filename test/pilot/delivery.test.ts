import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it } from "vitest";
import { adr, finish, read, reply, write } from "../support/models.ts";
import { tempDir } from "../support/repo.ts";
import { iterationOf } from "../support/sample.ts";
import { idOf, planned, planOf, writingEach } from "./support.ts";

/** A project whose `origin` is a bare repository, with a stand-in for `gh` on its PATH. */
async function hosted(plan: string, steps = {}, config = {}) {
  const [folder, remote] = [tempDir(), tempDir()];
  const file = join(folder, "github.json");
  const script = `#!/bin/sh\nexec "${process.execPath}" "${join(import.meta.dirname, "fake-gh.js")}" "$@"\n`;
  writeFileSync(join(folder, "gh"), script, { mode: 0o755 });
  writeFileSync(file, JSON.stringify({ requests: [] }));
  const env = { PATH: folder + delimiter + process.env.PATH, FAKE_GITHUB: file, FAKE_GITHUB_REMOTE: remote };
  const project = await planned(plan, steps, { env, config });
  project.git("init", "--quiet", "--bare", remote);
  project.git("remote", "add", "origin", remote);
  project.git("push", "--quiet", "origin", "main");
  const github = () => JSON.parse(readFileSync(file, "utf8"));
  return {
    ...project,
    github,
    setGithub: (changes: object) => writeFileSync(file, JSON.stringify({ ...github(), ...changes })),
    onRemote: (branch: string) => project.git("-C", remote, "rev-parse", branch),
  };
}

it("stacks a pilot's pull requests, with no second one after a crash, and unstacks on a rebase", async () => {
  const title = "Quote `$(touch pwned)` --draft";
  const project = await hosted(planOf("", "Depends on: Task-1"), {
    design: () => reply(finish(adr({ title }))),
  });
  project.setGithub({ fault: "crash" });
  expect((await project.start("pilot", "--pr").exited).code).toBeNull();
  project.setGithub({ fault: null });

  const { code, json, stderr } = await project.cli("pilot", "--json");
  expect(code, stderr).toBe(0);
  const [first, second] = project.github().requests;
  expect(project.github().requests).toMatchObject([
    { head: "task-1-part-1", base: "main", title: "feat: quote `$(touch pwned)` --draft" },
    { head: "task-2-part-2", base: "task-1-part-1" },
  ]);
  expect(second.body).toMatch(/Builds on Task-1.*\| check \| passed.*\$\d.*4 model calls.*# ADR: Quote/s);
  expect(json.tasks.map(({ delivery }) => delivery.pullRequest)).toEqual([first.url, second.url]);
  expect(project.git("status", "--porcelain")).toBe("");

  project.git("merge", "--squash", first.head);
  const merged = project.commit({ "other.txt": "new\n" });
  expect((await project.cli("rebase", "Task-1")).stderr).toContain("is on main already");
  const rebased = await project.cli("rebase", "Task-2", "--pr", "--json");
  expect([rebased.code, project.git("rev-parse", `${second.head}^`)], rebased.stderr).toEqual([0, merged]);
  expect(project.onRemote(second.head)).toBe(rebased.json.commit);
  expect(project.github().requests).toMatchObject([
    {},
    { base: "main", body: expect.stringContaining(rebased.json.commit) },
  ]);
});

it("refuses what cannot be delivered before spending, and keeps the verdict when delivery fails", async () => {
  const project = await hosted(planOf(""));
  project.setGithub({ fault: "list" });
  expect(await project.cli("run", "Task-1", "--pr")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("HTTP 502"),
  });
  project.git("remote", "rename", "origin", "away");
  expect((await project.cli("run", "Task-1", "--push")).stderr).toContain('no remote "origin"');
  expect(project.models.requests).toEqual([]);

  project.git("remote", "rename", "away", "origin");
  project.setGithub({ fault: "create" });
  const failed = await project.cli("run", "Task-1", "--pr");
  expect([failed.code, failed.stdout]).toEqual([
    3,
    expect.stringMatching(/Task-1 passed.*Not delivered: .*HTTP 502/s),
  ]);
  project.setGithub({ fault: null });
  const opened = await project.cli("pr", "Task-1");
  expect([opened.code, opened.stdout]).toEqual([0, expect.stringContaining("/pull/1")]);

  const theirs = project.git("commit-tree", "task-1-part-1^{tree}", "-p", "task-1-part-1", "-m", "Theirs");
  project.git("push", "--quiet", "origin", `${theirs}:refs/heads/task-1-part-1`);
  project.commit({ "other.txt": "new\n" });
  const rebased = await project.cli("rebase", "Task-1");
  expect([rebased.code, project.onRemote("task-1-part-1")]).toEqual([3, theirs]);

  const both = project.git(
    "commit-tree",
    "task-1-part-1^{tree}",
    "-p",
    "task-1-part-1",
    "-p",
    theirs,
    "-m",
    "Merge",
  );
  project.git("branch", "--force", "task-1-part-1", both);
  expect([(await project.cli("rebase", "Task-1")).code, project.onRemote("task-1-part-1")]).toEqual([
    0,
    both,
  ]);
  expect(project.github().requests).toHaveLength(1);
});

it("gives a rebase's conflicts to the executor, and never delivers their markers", async () => {
  const project = await hosted(
    planOf(""),
    {
      implement(request) {
        const turns = [[read("shared.txt")], [write("shared.txt", "both\n")], [finish()]];
        if (iterationOf(request) === 1)
          return writingEach({ [idOf(request)]: { "shared.txt": "ours\n" } })(request);
        return iterationOf(request) === 2 ? reply(finish()) : reply(...turns[request.turn]);
      },
    },
    { remote: "origin" },
  );
  const { json: before } = await project.cli("run", "Task-1", "--json");
  expect(project.onRemote(before.branch)).toBe(before.commit);
  const base = project.commit({ "shared.txt": "theirs\n" });

  const careless = await project.cli("rebase", "Task-1", "--json");
  expect([careless.code, careless.json.reason?.code], careless.stderr).toEqual([3, "conflict"]);
  expect(project.asked("implement").at(-1)!.prompt).toMatch(/Sent back by the rebase.*- shared\.txt/s);
  expect(project.onRemote(before.branch)).toBe(before.commit);

  const { code, json } = await project.cli("run", "Task-1", "--retry", "--json");
  expect([code, json.baseCommit, project.onRemote(json.branch)]).toEqual([0, base, json.commit]);
  expect(project.git("log", "--format=%s", `main..${json.branch}`)).toBe("feat: build what the task asks");
  expect(project.git("show", `${json.branch}:shared.txt`)).toBe("both");
});

it("keeps a person's commits through a rebase", async () => {
  const project = await planned(planOf(""));
  await project.cli("run", "Task-1");
  project.git("switch", "--quiet", "task-1-part-1");
  const mine = project.commit({ "mine.txt": "mine\n" });
  project.git("switch", "--quiet", "main");
  const base = project.commit({ "other.txt": "new\n" });

  const { code, json, stderr } = await project.cli("rebase", "Task-1", "--json");
  expect([code, project.git("show", "-s", "--format=%P", json.branch)], stderr).toEqual([
    0,
    `${mine} ${base}`,
  ]);
  expect(project.git("diff", "--name-only", "main", json.branch)).toMatch(/^docs.*\nmine\.txt\npart1\.txt$/);
});
