import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { adr, finish, reply, write } from "../support/models.ts";
import { tempDir } from "../support/repo.ts";
import { quickGates, scripted } from "../support/sample.ts";

const plan = (...done: string[]) =>
  ["Merged", "Unmerged", "Needed", "Blocked"]
    .map((title, index) => {
      const status = `Status: ${done.includes(title) ? "done" : "todo"}`;
      return `## Task-${index + 1}: ${title}\n${status}\n${title === "Blocked" ? "Depends on: Task-3\n" : ""}\nWork.\n`;
    })
    .join("\n");
const script = scripted({
  design: ({ prompt }) => reply(finish(adr({ confidence: prompt.includes("Task-4") ? 0.1 : 0.8 }))),
  implement: ({ turn, prompt }) =>
    reply(turn === 0 ? write(`${/Task-\d/.exec(prompt)![0]}.txt`, "work\n") : finish()),
});
const branches = ({ git }) => git("branch", "--format=%(refname:short)").split("\n");
const pinned = ({ git }) => [
  ...new Set(git("for-each-ref", "--format=%(refname)", "refs/greenbranch").match(/task-\d|bases/g)),
];
const reasons = ({ json }, kind) =>
  Object.fromEntries(
    json.items.filter((item) => item.kind === kind).map((item) => [item.name.slice(0, 6), item.keptBecause]),
  );

it("lists first, and removes neither the only copy of any work nor what is still needed", async () => {
  const project = await scenario({ script, config: quickGates, files: { "PLAN.md": plan() } });
  const { cli } = project;
  const [merged] = await Promise.all([1, 2, 3].map((task) => cli("run", `Task-${task}`, "--json")));
  expect((await cli("run", "Task-4")).code).toBe(3);
  const clean = (...flags) => cli("clean", "--json", "--older-than", "0", ...flags);
  project.git("merge", "--squash", merged.json.branch);
  project.commit({});

  const recent = await cli("clean", "--json");
  expect(new Set(recent.json.items.map(({ kind }) => kind))).toEqual(new Set(["checkout"]));
  expect(reasons(await clean("--force"), "run")["task-1"]).toBe("PLAN.md does not mark Task-1 done yet");

  project.commit({ "PLAN.md": plan("Merged", "Unmerged", "Needed") });
  const before = branches(project);
  const listed = await clean();
  expect(reasons(listed, "run")).toEqual({
    "task-1": null,
    "task-2": expect.stringContaining("not in main"),
    "task-3": expect.stringMatching(/^task-4-\w+ needs it/),
  });
  const checkout = listed.json.items.find(({ kind }) => kind === "checkout").name;
  expect([branches(project), existsSync(checkout)]).toEqual([before, true]);

  expect((await clean("--yes")).json.items).toEqual(listed.json.items);
  expect(branches(project)).toEqual(["main", "task-2-unmerged", "task-3-needed"]);
  expect([pinned(project), existsSync(checkout)]).toEqual([["bases", "task-2", "task-3"], false]);
  expect((await cli("status", merged.json.runId)).stderr).toContain("There is no run");

  await clean("--yes", "--force");
  expect([branches(project), pinned(project)]).toEqual([
    ["main", "task-3-needed"],
    ["bases", "task-3"],
  ]);

  // Workers remember runs by their id, so a removed run's id must not come back.
  const again = await cli("run", "Task-1", "--fresh", "--json");
  expect(again.json.runId).toMatch(/^task-1-/);
  expect(again.json.runId).not.toBe(merged.json.runId);
});

it("tells the branch of a run that Redis has lost from the user's own", async () => {
  const project = await scenario({ script, config: quickGates, files: { "PLAN.md": plan() } });
  const { branch } = (await project.cli("run", "Task-1", "--json")).json;
  project.git("branch", "mine", branch);
  project.env.GREENBRANCH_HOME = tempDir();

  expect((await project.cli("clean", "--yes")).stdout).toMatch(
    /Kept:[^]*task-1-merged +its work is not in main/,
  );
  expect([branches(project), pinned(project)]).toEqual([["main", "mine", branch], ["task-1"]]);
  await project.cli("clean", "--yes", "--force");
  expect([branches(project), pinned(project)]).toEqual([["main", "mine"], []]);
});
