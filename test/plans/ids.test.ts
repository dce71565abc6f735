import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { branchName, fileStem, taskKey } from "../../src/plans/ids.ts";
import { inDependencyOrder } from "../../src/plans/order.ts";
import { isIssueUrl, looksLikeSentence, selectTask } from "../../src/plans/select.ts";
import { markdown, refusalOf } from "./support.ts";

const anyText = fc.oneof(fc.string({ unit: "binary", maxLength: 150, size: "max" }), fc.string());

describe("ids", () => {
  test("keys ignore case, padding and separators, but not where numbers part", () => {
    expect(new Set(["Task-105", "task 0105", "TASK_105", "task105", "Ｔask－１０５"].map(taskKey)).size).toBe(
      1,
    );
    expect(new Set(["1.1", "11", "1.10", "110", "T1", "Я1", "0"].map(taskKey)).size).toBe(7);
  });

  test.each([
    ["Task-105", "WikiData SPARQL", "task_105", "task-105-wikidata-sparql"],
    ["3", "Fix a..b @{now}.lock ✔️", "3", "task-3-fix-a-b-now-lock"],
    ["Задача-1.2", "हिन्दी 検索", "задача_1_2", "задача-1-2-हिन्दी-検索"],
    ["T001", "word ".repeat(50), "t001", `t001${"-word".repeat(12)}`],
  ])("names for %s", (id, title, stem, branch) => {
    expect([fileStem(id), branchName({ id, title })]).toEqual([stem, branch]);
  });

  test("stems are short, safe and distinct for distinct ids", async () => {
    const property = fc.property(anyText, fc.nat(), (id, number) => {
      expect(fileStem(id)).toMatch(/^[\p{L}\p{M}\p{N}_]+$/u);
      expect(Buffer.byteLength(fileStem(id))).toBeLessThan(100);
      expect(fileStem(`${id}-${number}`)).not.toBe(fileStem(`${id}-${number + 1}`));
    });
    await fc.assert(property, { seed: 4 });
  });

  test("git accepts every branch name", async () => {
    const property = fc.property(anyText, anyText, (id, title) => {
      const name = branchName({ id, title });
      expect(Buffer.byteLength(name)).toBeLessThan(200);
      expect(spawnSync("git", ["check-ref-format", "--branch", name]).status).toBe(0);
    });
    await fc.assert(property, { seed: 5, numRuns: 60 });
  });
});

describe("selectTask", () => {
  const plan = markdown("## Task-105: A", "## Task-7: B", "## BUG-7: C");

  test.each(["Task-105", " task 0105 ", "105", "#105"])("finds %j", (text) => {
    expect(selectTask(plan, text).id).toBe("Task-105");
  });

  test.each([
    "Task-106",
    "task 106",
    "Tsak 105",
    "Task - 106",
    "7",
    "login",
    "Task-105 Task-7",
    "Task-105, 7",
    "任务106",
    "",
    "Task-105: A",
    "Task-106 Add login",
  ])("refuses %j and names the nearest ids", async (text) => {
    expect(looksLikeSentence(text)).toBe(false);
    expect(await refusalOf(() => selectTask(plan, text))).toMatch(/Nearest ids: .*Task-105/);
  });

  test("says so when there is no plan", async () => {
    expect(await refusalOf(() => selectTask(undefined, "Task-1"))).toContain("There is no plan");
  });

  test.each([
    "Add login",
    "ログイン画面を追加する",
    "UTF-8 input crashes the parser",
    `Make ${"it very ".repeat(20)}fast.\nThen test.`,
  ])("takes %j as a task", (text) => {
    const task = selectTask(plan, text);
    expect(task).toMatchObject({ id: expect.stringMatching(/^task-[\da-f]{6}$/), description: text });
    expect(task.title.length).toBeLessThanOrEqual(73);
    expect(selectTask(undefined, ` ${text}\n`).id).toBe(task.id);
    expect(selectTask(undefined, `${text} now`).id).not.toBe(task.id);
  });

  test("knows an issue's URL from other text", () => {
    const texts = [
      "https://github.com/a/b.js/issues/1",
      "https://github.com/a/b/pull/1",
      "Fix https://github.com/a/b/issues/1",
    ];
    expect(texts.map(isIssueUrl)).toEqual([true, false, false]);
  });
});

describe("inDependencyOrder", () => {
  test("puts prerequisites first, and leaves an order that is already right", async () => {
    const graph = fc
      .array(fc.array(fc.nat(20), { maxLength: 3 }), { maxLength: 20 })
      .map((lists) =>
        lists.map((needs, id) => ({ id: `${id}`, dependsOn: needs.filter((n) => n < id).map(String) })),
      );
    const property = fc.property(
      graph.chain((tasks) => fc.shuffledSubarray(tasks)),
      (tasks) => {
        const ordered = inDependencyOrder(tasks);
        const ids = ordered.map((task) => task.id);
        expect(ids.toSorted()).toEqual(tasks.map((task) => task.id).sort());
        expect(ordered.filter((task, at) => task.dependsOn.some((id) => ids.indexOf(id) > at))).toEqual([]);
        expect(inDependencyOrder(ordered)).toEqual(ordered);
      },
    );
    await fc.assert(property, { seed: 6 });
  });

  test("turns round a chain of 20,000", () => {
    const chain = Array.from({ length: 20_000 }, (_, n) => ({ id: `${n}`, dependsOn: [`${n + 1}`] }));
    expect(inDependencyOrder(chain)).toEqual(chain.toReversed());
  });
});
