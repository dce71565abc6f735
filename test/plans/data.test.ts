import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { brief, load, refusalOf } from "./support.ts";

describe("YAML and JSON", () => {
  const tasks = [
    {
      id: "auth",
      title: "Login",
      description: "",
      status: "done",
      dependsOn: [],
      acceptanceCriteria: [],
      stakeholders: [],
    },
    {
      id: "Task-2",
      title: "Cache",
      description: "## Why\n\nIt is slow.",
      status: "manual",
      dependsOn: ["auth"],
      acceptanceCriteria: ["p95: 200 ms"],
      stakeholders: [
        { name: "Ada", role: "Performance", requirement: "Fast", weight: 2, command: "npm run score" },
        { name: "Bo", role: "Finance", requirement: "Cheap" },
      ],
    },
  ];

  test.each([
    ["plan.yaml", stringify(tasks)],
    ["tasks.yml", stringify({ title: "Shop", tasks })],
    ["plan.json", JSON.stringify(tasks)],
    ["tasks.json", `\uFEFF// ours\r\n{"tasks": ${JSON.stringify(tasks)},}`],
  ])("%s reads back whole", async (name, text) => {
    expect((await load({ [name]: text })).tasks).toEqual(tasks);
  });

  test.each([
    ["plan.yaml", "- {id: 1.1, title: A}\n- {id: 1.10, title: B, depends_on: 1.1, status: ~}"],
    ["plan.json", '[{"id": 1.1, "title": "A"}, {"id": 1.10, "name": "B", "needs": [1.1], "done": false}]'],
    ["plan.yaml", "tasks:\n  1.1: &base {title: A}\n  1.10: {<<: *base, dependOn: [1.1]}"],
  ])("%s keeps ids as written, under any spelling of a key", async (name, text) => {
    expect(brief(await load({ [name]: text }))).toEqual(["1.1", "1.10 <- 1.1"]);
  });

  test("other keys join the description, and other lists are warned of", async () => {
    const plan = await load({
      "plan.yaml": "tasks:\n- {id: 1, title: A, files: [a.ts], owner: Ada}\nlater:\n- {id: 2}",
    });
    expect(plan.tasks[0]!.description).toBe("files:\n- a.ts\n\nowner: Ada");
    expect(plan.warnings).toEqual([expect.stringMatching(/^plan.yaml:4: .*"later"/)]);
  });

  const doubling = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  test.each([
    ["plan.yaml", "- id: 1\n  title: A\n  needs:\n    - atuh", /^plan.yaml:4: the dependency "atuh"/],
    ["plan.yaml", "- {id: 1, title: A}\n- title: B", /^plan.yaml:2: this task has no id/],
    ["plan.yaml", "- id: 1\n  title: a: b", /^plan.yaml:2: this is not valid YAML/],
    ["plan.yaml", "- {id: 1, title: A}\n---\n- {id: 2, title: B}", /^plan.yaml:2: .*second document/],
    ["plan.yaml", "- id: 1\n  title: A\n  id: 2", /^plan.yaml:3: "id" is given twice/],
    ["plan.yaml", "- id: 1\n  title: A\n  done: soon", /^plan.yaml:3: "done" must be true or false/],
    ["plan.yaml", "- id: 1\n  title: A\n  dependsOn: #2", /^plan.yaml:3: .*comment/],
    ["plan.yaml", "- Add login", /^plan.yaml:1: expected an entry/],
    ["plan.yaml", "- id: 1\n  stakeholders:\n  - {name: A, role: B}", /^plan.yaml:3: .*no requirement/],
    ["plan.yaml", "- id: 1\n  stakeholders:\n  - {wieght: 1}", /^plan.yaml:3: .*"weight"\?/],
    ["plan.yaml", "- id: 1\n  stakeholders:\n  - {weight: -1}", /^plan.yaml:3: .*above 0/],
    ["plan.yaml", ["a0: &a0 [x]", ...doubling].join("\n"), /^plan.yaml:\d+: aliases expand/],
    ["plan.yaml", "", /^plan.yaml:1: no tasks found/],
    ["plan.json", '[\n{"id": 1, "title": "A"}\n{"id": 2}]', /^plan.json:3: .*comma expected/],
    ["plan.json", '[\n{"id": 1, "title": "A"},\n{"id": "01", "title": "B"}]', /^plan.json:3: duplicate id/],
    ["plan.yaml", "- id: 1\n  title: Fix issue #12 in the cart", /^plan.yaml:2: .*start of a comment/],
    ["plan.yaml", "```yaml\ntasks:\n  - id: 1\n```", /^plan.yaml:1: .*code fence/],
    ["plan.yaml", "- id:\u00A01\n\u00A0\u00A0title: A\n  needs:\u00A09", /^plan.yaml:3: the dependency "9"/],
    ["plan.json", "[\n<<<<<<< HEAD\n]", /^plan.json:2: .*merge conflict/],
    ["plan.json", "[".repeat(5000), /^plan.json:1: .*levels deep/],
  ])("refusal %#", async (name, text, message) => {
    expect(await refusalOf(() => load({ [name]: text }))).toMatch(message);
  });
});

describe("Task Master", () => {
  const master = {
    tasks: [
      { id: 1, title: "Schema", status: "done", dependencies: [], testStrategy: "Migrate twice" },
      {
        id: "2",
        title: "Queries",
        status: "in-progress",
        dependencies: ["1.2"],
        priority: "high",
        details: "Use joins",
        subtasks: [{ id: 1, title: "Index" }],
      },
      { id: 3, title: "Export", status: "cancelled", dependencies: [2] },
    ],
  };
  const FILE = ".taskmaster/tasks/tasks.json";
  const tagged = JSON.stringify({ master, next: { tasks: [{ id: 1, title: "Search" }] } });

  test.each([tagged, JSON.stringify(master)])("reads tagged and untagged files", async (text) => {
    const plan = await load({ [FILE]: text });
    expect(brief(plan)).toEqual(["1 done", "2 <- 1", "3 blocked <- 2"]);
    expect(plan.tasks[1]!.description).toBe("details: Use joins\n\nsubtasks:\n- id: 1\n  title: Index");
  });

  test("follows the current tag and names the others", async () => {
    const plan = await load({ [FILE]: tagged, ".taskmaster/state.json": '{"currentTag": "next"}' });
    expect(plan).toMatchObject({ source: `${FILE}#next`, tasks: [{ title: "Search" }] });
    expect(plan.warnings).toEqual([expect.stringContaining('read the tag "next", not "master"')]);
  });

  test("refuses a current tag that is not there", async () => {
    const files = { [FILE]: tagged, ".taskmaster/state.json": '{"currentTag": "gone"}' };
    expect(await refusalOf(() => load(files))).toContain('no tag "gone", only "master", "next"');
  });
});

describe("Ralph", () => {
  const story = (id: string, more: object) => ({ id, title: id, passes: false, notes: "", ...more });
  const prd = (...userStories: object[]) =>
    load({ "prd.json": JSON.stringify({ project: "Shop", userStories }) });

  test("stories follow each other by priority", async () => {
    const plan = await prd(
      story("US-1", { priority: 10 }),
      story("US-2", { priority: 2 }),
      story("US-3", { priority: 1, passes: true }),
    );
    expect(brief(plan)).toEqual(["US-3 done", "US-2 <- US-3", "US-1 <- US-2"]);
  });

  test("named dependencies replace that order", async () => {
    const plan = await prd(story("US-1", {}), story("US-2", {}), story("US-3", { dependsOn: ["US-1"] }));
    expect(brief(plan)).toEqual(["US-1", "US-2", "US-3 <- US-1"]);
  });
});

describe("Backlog.md", () => {
  const files = {
    "backlog/tasks/readme.md": "About this folder",
    "backlog/drafts/draft-1 - Idea.md": "---\nid: draft-1\ntitle: Idea\n---",
    "backlog/completed/back-2 - Schema.md": "---\nid: BACK-2\ntitle: Schema\ndependencies: [task-0]\n---\n",
    "backlog/tasks/back-10 - Queries.md": [
      "---\nid: BACK-10\ntitle: >-\n  Queries\nstatus: To Do\nassignee: @ada\ndependencies:\n  - task-2\n---",
      "## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\nUse joins.\n<!-- SECTION:DESCRIPTION:END -->",
      "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Indexed\n<!-- AC:END -->",
      "## Definition of Done\n- [ ] #1 Reviewed",
    ].join("\n"),
  };

  test.each([undefined, "backlog", "backlog/tasks"])("reads the folder %s", async (path) => {
    const plan = await load(files, path);
    expect(brief(plan)).toEqual(["BACK-2 done", "BACK-10 <- BACK-2"]);
    expect(plan.tasks[1]).toMatchObject({
      title: "Queries",
      description: expect.stringContaining("## Description\nUse joins.\n## Acceptance"),
      acceptanceCriteria: ["Indexed"],
    });
  });

  test.each([
    ["---\nid: BACK-3\ntitle: C\nlabels: []\ndependencies: [BACK-9]\n---", /:5: the dependency "BACK-9"/],
    ["---\nid: BACK-3\nstatus: Icebox\n---", /:3: "Icebox" is not a known status/],
    ["# C", /:1: .*front matter/],
  ])("names the task's own file in a refusal", async (text, message) => {
    const refusal = await refusalOf(() => load({ ...files, "backlog/tasks/back-3 - C.md": text }));
    expect(refusal).toMatch(/^backlog\/tasks\/back-3 - C.md/);
    expect(refusal).toMatch(message);
  });
});
