import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { brief, load, markdown, refusalOf } from "./support.ts";

const FIRST = "## Task-1: Schema\n";
const TWO = `${FIRST}\n## Task-2: Queries\n`;

describe("headings", () => {
  test("a task keeps its Markdown, less its fields and closing criteria", () => {
    const description = [
      "Query **WikiData**.",
      "",
      "### UTF-8 notes",
      "",
      "- status: string",
      "",
      "```md",
      "## Task-9: Only an example",
      "Depends on: Task-8",
      "- [ ] not a criterion",
      "<<<<<<< HEAD",
      "```",
    ].join("\n");
    const plan = markdown(
      "---\nowner: ada\n---\n# Plan\n\n**Status**: Draft\n",
      FIRST,
      "## Task-105: WikiData SPARQL\nDepends on: Task-1\nStatus: blocked\n",
      description,
      "\n### Acceptance criteria\n\n- Returns `rows`\n- [x] Retries\n  twice\n\n---\n",
      "## Notes\n\nNot part of it.\n<!--\n## Task-7: Put off\n-->",
    );
    expect(plan.tasks).toHaveLength(2);
    expect(plan.tasks[1]).toEqual({
      id: "Task-105",
      title: "WikiData SPARQL",
      description,
      status: "blocked",
      dependsOn: ["Task-1"],
      acceptanceCriteria: ["Returns `rows`", "Retries twice"],
      stakeholders: [],
    });
  });

  test.each([
    ["# Task-105: Login", "Task-105"],
    ["###### Task 105 - Login", "Task-105"],
    ["## TASK-105 — Login", "TASK-105"],
    ["## Task #105. Login", "Task-105"],
    ["## Task–105: Login", "Task-105"],
    ["## task_0105 Login ##", "task_0105"],
    ["## **Task-105:** Login", "Task-105"],
    ["## **Task-105: Login**", "Task-105"],
    ["## [Task-105] Login", "Task-105"],
    ["## `Task-105`: Login", "Task-105"],
    ["## 🚀 Task-105: Login", "Task-105"],
    ["## 3. Task-105: Login", "Task-105"],
    ["##\u00A0Task-105: Login", "Task-105"],
    ["##Task-105: Login", "Task-105"],
    ["**Task-105: Login**", "Task-105"],
    ["Task-105: Login\n---------", "Task-105"],
    ["## Task 1.2: Login", "Task-1.2"],
    ["## Task-auth: Login", "Task-auth"],
    ["## SHOP-12: Login", "SHOP-12"],
    ["## Задача-5: Login", "Задача-5"],
  ])("%j starts a task", (heading, id) => {
    expect(markdown("## Task-9: Other\n", "# More\n", heading).tasks[1]).toMatchObject({
      id,
      title: "Login",
    });
  });

  test.each([
    ["## 任务1：登录\n- [ ] 可以登录\n## 任务2：退出", ["任务1", "任务2"]],
    ["## 1. Login\nBy email.\n- [ ] Works\n## 2. Logout\nEverywhere.", ["1", "2"]],
    ["## Phase 1: Setup\n### Task-1: A\n#### Step 1: B\n#### AC-1: C\n## Task list", ["Task-1"]],
    ["## Story 1: Login\nStatus: done\n## Story 2: Logout", ["Story-1 done", "Story-2"]],
    [
      "## Done\n### Task-1: A\n## Blocked / later\n### Task-2: B\n## Task-3: C",
      ["Task-1 done", "Task-2 blocked", "Task-3"],
    ],
  ])("reads %j", (text, tasks) => {
    expect(brief(markdown(text))).toEqual(tasks);
  });

  test.each([
    "Depends on: Task-1, Task-2",
    "**Depends on:** task 01 and TASK_2.",
    "- **Dependencies**: `Task-1`; [Task-2](#task-2)",
    "_Blocked by: 1, 2_",
    "> depends_on: [Task-1, Task-2]",
    "Depends on: Tasks 1-2",
    "Depends on: Task-1 Task-2",
    "Depends on: Task-1 (schema, indexes), Task-2 - the queries",
    "Depends on: Task-1 (and Task-2)",
    "Depends on: Task-1,\nTask-2",
    "Depends on: Task-1\nDepends on: Task-2\n---",
    "Depends on:\n- Task-1: the schema\n- Task-2\n\n- [ ] A criterion",
    "- Depends on:\n  - Task-1\n  - Task-2\n- Owner: Ada",
    "### Dependencies\n\n- Task-1\n- zod\n- Task-2",
    "Status: todo | Depends on: Task-1 & Task-2",
    "Depnds on: Task-1, Task-2",
    "Depends on: Task-1\nand Task-2",
    "Depends on:\n\nTask-1, Task-2",
    "Depends on Task-1 and Task-2",
    "Add it. This task depends on Task-1 and Task-2.",
    "Requires: Node 20, Task-1, Task-2",
    "    Depends on: Task-1, Task-2",
    "| Field | Value |\n| - | - |\n| Depends on | Task-1, Task-2 |",
    "## Order\n\n- Task-1 blocks Task-3\n- Task-3 depends on Task-2",
  ])("%j names two dependencies", (line) => {
    expect(brief(markdown(TWO, "## Task-3: Page", line))).toEqual([
      "Task-1",
      "Task-2",
      "Task-3 <- Task-1 Task-2",
    ]);
  });

  test.each([
    "Depends on: none",
    "Depends on: —",
    "Depends on:\n\n- [ ] A criterion",
    "Dependencies: None (can run beside Task-1)",
    "Requires: Node 20",
    "Depends on the locale.",
    "Unlike Task-1, it is small.",
  ])("%j names none", (line) => {
    expect(brief(markdown(TWO, line))).toEqual(["Task-1", "Task-2"]);
  });

  test.each([
    ["A\nStatus: In Progress", "todo"],
    ["A\n**Status:** ✅ Completed (May)", "done"],
    ["A\nStauts: done", "done"],
    ["A\n### Status\n\nDone", "done"],
    ["A\n- Status: blocked by legal", "blocked"],
    ["A\nStatus: won't do", "blocked"],
    ["A\nStatus: Manual", "manual"],
    ["A\nBlocked: waiting for legal", "blocked"],
    ["A\nIt answers so.\nStatus: 404\n- [ ] Status: shown", "todo"],
    ["A ✅", "done"],
    ["A [BLOCKED]", "blocked"],
    ["A (manual)", "manual"],
    ["A | Status: done", "done"],
  ])("%j is %s", (rest, status) => {
    expect(markdown(`## Task-1: ${rest}`).tasks).toMatchObject([{ title: "A", status }]);
  });
});

describe("lists and tables", () => {
  test("a checklist's nested lines are the task's body", () => {
    const plan = markdown(
      "- [x] **Task-1**: Schema",
      "- [ ] Task-2: Queries (depends on Task-1)",
      "  Use joins.",
      "  - [ ] Indexed",
      "- Task-3: Page",
      "  - Depends on: Task-2",
    );
    expect(brief(plan)).toEqual(["Task-1 done", "Task-2 <- Task-1", "Task-3 <- Task-2"]);
    expect(plan.tasks[1]).toMatchObject({ description: "Use joins.", acceptanceCriteria: ["Indexed"] });
  });

  test("a checklist may mix kinds of ticket", () => {
    expect(brief(markdown("- [ ] SHOP-1: A", "- [ ] BUG-2 B (after SHOP-1)"))).toEqual([
      "SHOP-1",
      "BUG-2 <- SHOP-1",
    ]);
  });

  test("an item with no id keeps its own when lines move", () => {
    const before = markdown("- [ ] Add login", "- [ ] 2 more themes").tasks;
    const after = markdown("- [ ] 2 more themes", "- [x] Add login").tasks;
    expect(before.map((task) => task.title)).toEqual(["Add login", "2 more themes"]);
    expect(after.map((task) => task.id)).toEqual(before.map((task) => task.id).reverse());
  });

  test("a table's other columns join the description", () => {
    const plan = markdown(
      "| # | ID | Task | Status | Depends on | Notes |",
      "|---|---|---|---|---|---|",
      "| 1 | Task-1 | Schema | **Done** | - | |",
      "| | | | | | |",
      "| 2 | Task-2 | Queries | | `Task-1` | a \\| b |",
    );
    expect(brief(plan)).toEqual(["Task-1 done", "Task-2 <- Task-1"]);
    expect(plan.tasks[1]).toMatchObject({ title: "Queries", description: "Notes: a | b" });
  });

  test("an overview adds to the tasks that it repeats", () => {
    const overview = "| Task | Status | Needs |\n|-|-|-|\n| Task-1 | done | |\n| Task-2 | | Task-1 |\n";
    const contents = "- [Task-1: Schema](#a)\n- [Task-2: Queries](#b)\n";
    expect(brief(markdown(overview, contents, TWO))).toEqual(["Task-1 done", "Task-2 <- Task-1"]);
  });

  test("warns of a heading that stands where a task would", () => {
    const plan = markdown("## Goal", FIRST, "## Queries", "## Task-3: Page", "## 4. Export", "## Notes");
    expect(plan.warnings).toEqual([
      expect.stringMatching(/^PLAN.md:4: "Queries"/),
      expect.stringMatching(/^PLAN.md:6: "4. Export"/),
    ]);
  });

  test.each([
    ["Зависит от: Task-1", /^PLAN.md:3: Task-2 names Task-1 under "Зависит от"/],
    ["- **Builds on**: Task 1\n- Related: Task-1", /^PLAN.md:3: .*"Builds on"/],
    ["# Order\nTask-1 → Task-2", /^PLAN.md:6: arrows/],
  ])("warns that %j is not a dependency", (line, warning) => {
    expect(markdown(TWO, line).warnings).toEqual([expect.stringMatching(warning)]);
  });

  test("like items under different headings are different tasks", () => {
    const { tasks } = markdown("## Billing", "- [ ] Write tests", "## Search", "- [ ] Write tests");
    expect(tasks.map((task) => task.description)).toEqual([
      'Listed under "Billing".',
      'Listed under "Search".',
    ]);
  });

  test("warns of what it leaves out", () => {
    const plan = markdown(
      FIRST,
      "## Ideas\n- [ ] Dark mode\n- [ ] Sound\n",
      "| ID | Title |\n|-|-|\n| R-1 | Outage |",
    );
    expect(brief(plan)).toEqual(["Task-1"]);
    expect(plan.warnings).toEqual([
      expect.stringMatching(/^PLAN.md:4: this checklist/),
      expect.stringMatching(/^PLAN.md:7: this table/),
    ]);
  });
});

test.each([
  [`${FIRST}## TASK 01: Again`, /^PLAN.md:2: duplicate id TASK-01: Task-1 is already at PLAN.md:1/],
  [`${TWO}Depends on: Task-11`, /^PLAN.md:4: the dependency "Task-11" is not a task.*Task-1/],
  [`${TWO}Requires: Task-11`, /^PLAN.md:4: the dependency "Task-11"/],
  [`${TWO}Depends on: the schema work`, /^PLAN.md:4: cannot read "the schema work"/],
  [`${TWO}Depends on: Task-1 or Task-2`, /^PLAN.md:4: cannot read/],
  [`${TWO}Depends on Task-1 being merged`, /^PLAN.md:4: cannot read/],
  [`${FIRST}Depends on: 2\n## Task-2: B\nDepends on: 1`, /^PLAN.md:1: .*cycle: Task-1 -> Task-2 -> Task-1/],
  [`${FIRST}Depends on: Task-1`, /^PLAN.md:1: .*cycle: Task-1 -> Task-1/],
  [`${FIRST}Status: 50% done`, /^PLAN.md:2: .*not a known status/],
  [`${FIRST}Status: done, except the tests`, /^PLAN.md:2: .*not a known status/],
  [`${FIRST}Status: dnoe`, /^PLAN.md:2: "dnoe" is not a known status/],
  ["## Task-1: A ✅\nStatus: blocked", /^PLAN.md:1: .*both done and blocked/],
  ["- [?] Task-1: A", /^PLAN.md:1: "\[\?]" is not a known checkbox/],
  ["- [-] Task-1: A", /^PLAN.md:1: "\[-]" is not a known checkbox/],
  [`${FIRST}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main`, /^PLAN.md:2: .*merge conflict/],
  [`${FIRST}a\n\n>>>>>>> main`, /^PLAN.md:4: .*merge conflict/],
  [`${FIRST}\`\`\`ts\ncode\n## Task-2: B`, /^PLAN.md:2: this code fence is unclosed/],
  [`${FIRST}\`\`\`ts\na\n## Task-2: B\n\`\`\`ts\nb\n\`\`\``, /^PLAN.md:2: this code fence is unclosed/],
  [`${FIRST}<!-- later\n## Task-2: B`, /^PLAN.md:2: this comment is unclosed/],
  [`${FIRST}## Task: Queries`, /^PLAN.md:2: cannot read a task's id/],
  [`${FIRST}## Taks 2: Queries`, /^PLAN.md:2: cannot read a task's id/],
  [`${FIRST}\nTask-2: Queries`, /^PLAN.md:3: Task-2 looks like a task/],
  [`${FIRST}- [ ] Task-2: Queries`, /^PLAN.md:2: Task-2 looks like a task/],
  ["- [ ] Task-1: A\n\n-[ ] Task-2 B", /^PLAN.md:3: Task-2 looks like a task/],
  [`${FIRST}## Queries\nDepends on: Task-1`, /^PLAN.md:3: .*belongs to no task.*"Queries"/],
  ["| ID | Title |\n|-|-|\n| Task-1 | a | b |", /^PLAN.md:3: .*more cells/],
  ["| ID | Title |\n|-|-|\n| Task-1 | a |\n\n| Task-2 | b |", /^PLAN.md:5: Task-2 looks like a task/],
  ["## Task-1", /^PLAN.md:1: Task-1 says nothing/],
  ["# Thoughts\n\nNone yet.", /^PLAN.md:1: no tasks found/],
])("refuses %j", async (text, message) => {
  expect(await refusalOf(() => markdown(text))).toMatch(message);
});

test("a BOM and any line ending give the same plan", async () => {
  const text = `${TWO}Depends on: Task-1\n\nOne.\nTwo.\n`;
  for (const ending of ["\r\n", "\r"]) {
    expect(await load({ "PLAN.md": `\uFEFF${text.replaceAll("\n", ending)}` })).toEqual(markdown(text));
  }
});

test("any plan reads back as it was written, in any spelling", async () => {
  const task = fc.record({
    prefix: fc.constantFrom("Task-", "Task ", "TASK-00", "task_"),
    label: fc.constantFrom("Depends on:", "**Depends on:**", "- Blocked by:"),
    level: fc.integer({ min: 1, max: 6 }),
    status: fc.constantFrom("todo", "done", "blocked", "manual"),
    title: fc.constantFrom("Add login", "Вход в систему", "検索 API", "Fix `a_b` (again)"),
    needs: fc.uniqueArray(fc.nat(10), { maxLength: 3 }),
  });
  const property = fc.property(fc.array(task, { minLength: 1, maxLength: 12 }), (written) => {
    const needsOf = (index: number) => written[index]!.needs.filter((other) => other < index);
    const { tasks } = markdown(
      ...written.map(({ prefix, label, level, status, title }, index) => {
        const needs = needsOf(index).map((other) => `${prefix}${other}`);
        return `${"#".repeat(level)} ${prefix}${index}: ${title}\nStatus: ${status}\n${label} ${needs.join(", ")}\n`;
      }),
    );
    expect(tasks).toMatchObject(
      written.map(({ title, status }, index) => ({
        title,
        status,
        dependsOn: needsOf(index).map((other) => tasks[other]!.id),
      })),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("among any other lines, a task's heading is read or the plan is refused", async () => {
  const noise = fc.constantFrom(
    "",
    "---",
    "===",
    "text",
    "- item",
    "  - [ ] box",
    "> quote",
    "<details>",
    "| a | b |",
    "|-|-|",
    "### Notes",
    "Depends on:",
    "Status:",
    "1. one",
  );
  const property = fc.property(
    fc.array(fc.array(noise, { maxLength: 5 }), { minLength: 1, maxLength: 5 }),
    (gaps) => {
      let outcome;
      try {
        outcome = markdown(...gaps.flatMap((gap, index) => [...gap, `## Task-${index}: Title`])).tasks.filter(
          (task) => task.title === "Title",
        ).length;
      } catch (error) {
        outcome = (error as Error).name;
      }
      expect([gaps.length, "SetupError"]).toContain(outcome);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 500 });
});
