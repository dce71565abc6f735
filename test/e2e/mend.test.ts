import { expect, it } from "vitest";
import { stringify } from "yaml";
import { scenario } from "../support/cli.ts";
import { everyTurn, expectWhole, holding, steady, turnsAsked } from "../support/faults.ts";
import { quickGates } from "../support/sample.ts";

const command = ["run", "Task-105", "--json"];
const branch = "task-105-double-numbers";
const gatedBy = (test: string) => ({ ...quickGates, gates: { test } });
const needsMending = "test ! -f first.txt || test -f mended.txt";

it("goes on from a mended base, and keeps the design", async () => {
  const project = await scenario({ script: steady, config: gatedBy("test -f mended.txt") });
  expect(await project.cli(...command)).toMatchObject({ code: 3, json: { reason: { code: "red-base" } } });
  const base = project.commit({ "mended.txt": "" });
  const { json } = await project.cli(...command, "--retry");
  expectWhole(project, json);
  expect([json.baseCommit, turnsAsked(project)]).toEqual([base, everyTurn]);
});

it("judges the same work again by a mended config", async () => {
  const project = await scenario({ script: steady, config: gatedBy(needsMending) });
  expect((await project.cli(...command, "--max-iterations", "1")).json.reason.code).toBe("max-iterations");
  project.commit({ "greenbranch.yaml": stringify({ ...quickGates, install: false }) });
  expectWhole(project, (await project.cli(...command, "--retry")).json);
  expect(turnsAsked(project)).toEqual(everyTurn);
});

it("adopts a commit made by hand, while its branch is still checked out", async () => {
  const project = await scenario({ script: steady, config: gatedBy(needsMending) });
  await project.cli(...command, "--max-iterations", "1");
  project.git("switch", branch);
  const byHand = project.commit({ "mended.txt": "" });
  expect((await project.cli(...command, "--retry")).json).toMatchObject({ status: "passed", commit: byHand });
  expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([byHand, ""]);
  expect(turnsAsked(project)).toEqual(everyTurn);
});

it("never moves a branch under a person, and takes in what they commit meanwhile", async () => {
  const review = holding(steady, ({ step }) => step === "review");
  const project = await scenario({ script: review.script, config: quickGates });
  const running = project.begin(...command);
  await review.reached;
  project.git("switch", branch);
  review.release();
  expect((await running.exited).json.reason).toEqual({
    code: "conflict",
    message: expect.stringContaining("is checked out"),
  });
  const byHand = project.commit({ "mine.txt": "mine\n" });
  project.git("switch", "main");

  const { json } = await project.cli(...command, "--retry");
  expect(json).toMatchObject({ status: "passed", commit: project.git("rev-parse", branch) });
  expect(project.git("merge-base", byHand, branch)).toBe(byHand);
  expect(project.git("diff", byHand, branch)).toBe("");
});
