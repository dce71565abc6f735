import { chmodSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAX_PLAN_BYTES, MAX_TASKS } from "../../src/plans/limits.ts";
import { loadPlan } from "../../src/plans/load.ts";
import { selectTask } from "../../src/plans/select.ts";
import { folderWith, load, refusalOf } from "./support.ts";

const PLAN = "## Task-1: Schema\n";

describe("discovery", () => {
  test.each([
    "PLAN.md",
    "Tasks.md",
    "TODO.md",
    "docs/plan.md",
    "specs/001-a/tasks.md",
    ".kiro/specs/a/tasks.md",
    "openspec/changes/a/tasks.md",
  ])("finds %s", async (name) => {
    expect((await load({ [name]: PLAN })).source).toBe(name);
  });

  test("finds nothing among other files", async () => {
    expect(await load({ "README.md": PLAN, "openspec/changes/archive/a/tasks.md": PLAN })).toBeUndefined();
  });

  test("takes the nearest folder's plan", async () => {
    const root = folderWith({ "PLAN.md": PLAN, "web/PLAN.md": PLAN, "web/src/a.ts": "", "api/a.ts": "" });
    const from = async (folder: string) =>
      (await loadPlan({ root, cwd: join(root, folder), env: {} }))!.source;
    expect([await from("web/src"), await from("api")]).toEqual(["web/PLAN.md", "PLAN.md"]);
  });

  test("asks which of several", async () => {
    const message = await refusalOf(() => load({ "PLAN.md": PLAN, "specs/a/tasks.md": PLAN }));
    expect(message).toMatch(/--plan F.*\n {2}PLAN.md\n {2}specs\/a\/tasks.md$/);
  });

  test("looks inside a folder that is named", async () => {
    expect((await load({ "a/tasks.md": PLAN, "a/spec.md": "" }, "a")).source).toBe("a/tasks.md");
  });

  test("a spec's tasks.md wins over the plan.md beside it, which is its design", async () => {
    expect((await load({ "a/tasks.md": PLAN, "a/plan.md": "", "a/spec.md": "" }, "a")).source).toBe(
      "a/tasks.md",
    );
  });
});

describe("refusals", () => {
  test.each([
    [{ "a.md": "" }, "b.md", /^Cannot read the plan b.md: ENOENT/],
    [{ "a/notes.md": "" }, "a", /^The folder a holds no plan/],
    [{ "a.md": Buffer.from(`${PLAN}Café`, "latin1") }, "a.md", /^a.md:2: this is not UTF-8/],
    [{ "a.md": Buffer.from(`\uFEFF${PLAN}`, "utf16le") }, "a.md", /^a.md:1: this is not UTF-8/],
  ])("%#", async (files, plan, message) => {
    expect(await refusalOf(() => load(files, plan))).toMatch(message);
  });

  test("a file past the size limit", async () => {
    const root = folderWith({ "PLAN.md": PLAN });
    truncateSync(join(root, "PLAN.md"), MAX_PLAN_BYTES + 1);
    expect(await refusalOf(() => loadPlan({ root, cwd: root, env: {} }))).toMatch(/^PLAN.md is over 16 MiB/);
  });

  test("too many tasks", async () => {
    const text = JSON.stringify(Array.from({ length: MAX_TASKS + 1 }, (_, id) => ({ id })));
    expect(await refusalOf(() => load({ "plan.json": text }))).toContain(`at most ${MAX_TASKS} tasks`);
  });
});

describe("a GitHub issue", () => {
  const URL = "https://github.example/acme/shop/issues/12";

  /** A stand-in `gh` that logs its arguments and answers from a file named after the issue. */
  function github(issues: Record<number, object | string>) {
    const root = folderWith({
      gh: '#!/bin/sh\necho "$@" >> calls\nread -r answer < "${3##*/}" && printf %s "$answer" || { echo "no such issue" >&2; exit 1; }',
      ...Object.fromEntries(
        Object.entries(issues).map(([number, issue]) => [
          number,
          `${typeof issue === "string" ? issue : JSON.stringify({ number: Number(number), title: "Title", ...issue })}\n`,
        ]),
      ),
    });
    chmodSync(join(root, "gh"), 0o755);
    return {
      read: async (plan = URL) => (await loadPlan({ root, cwd: root, plan, env: { PATH: root } }))!,
      calls: () => readFileSync(join(root, "calls"), "utf8"),
    };
  }

  test("is one task, whose text stays text", async () => {
    const body = "Status: 500 on `$(date)`\r\n\r\n- [ ] Returns 200";
    const { read, calls } = github({ 12: { body, state: "OPEN" } });
    const link = `${URL}#issuecomment-1`;
    expect(selectTask(await read(link), link)).toMatchObject({
      id: "Issue-12",
      status: "todo",
      description: body.replaceAll("\r", ""),
      acceptanceCriteria: ["Returns 200"],
    });
    expect(calls()).toBe(`issue view ${URL} --json number,title,body,state,labels\n`);
  });

  test.each([
    [{ state: "CLOSED" }, "done"],
    [{ labels: [{ name: "status: Blocked" }] }, "blocked"],
    [{ body: "Depends on #10" }, "todo"],
    [{ body: "Depends on #10 and #11" }, "blocked"],
    [{ body: "### Blocked by\n\n- acme/shop#11" }, "blocked"],
  ])("%j is %s", async (issue, status) => {
    const { read } = github({ 10: { state: "MERGED" }, 11: { state: "OPEN" }, 12: issue });
    expect((await read()).tasks[0]!.status).toBe(status);
  });

  test("says what went wrong with gh", async () => {
    expect(await refusalOf(github({}).read)).toContain("no such issue");
    expect(await refusalOf(github({ 12: "<html>" }).read)).toContain("did not answer with an issue");
    const root = folderWith({});
    const missing = await refusalOf(() => loadPlan({ root, cwd: root, plan: URL, env: { PATH: root } }));
    expect(missing).toContain("Install gh");
  });
});
