import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { scripted, testOf, writing } from "../support/sample.ts";

it("takes a task through a failing test and 75% coverage to a green branch", async () => {
  const sign = (zero) =>
    `export function sign(n) {\n  if (n === 0) {\n    return ${zero};\n  }\n  if (n < 0) {\n    return -1;\n  }\n  return 1; }\n`;
  const checks = "assert.equal(it.sign(0), 0); assert.equal(it.sign(5), 1);";
  const project = await scenario({
    script: scripted({
      implement: writing(
        { "src/sign.js": sign(7), "test/sign.test.js": testOf("sign", checks) },
        { "src/sign.js": sign(0) },
        { "test/sign.test.js": testOf("sign", `${checks} assert.equal(it.sign(-5), -1);`) },
      ),
    }),
  });
  const base = project.git("rev-parse", "main");
  const { code, json, stderr } = await project.start("run", "Task-105", "--json").exited;

  expect(json, stderr).toMatchObject({
    taskId: "Task-105",
    status: "passed",
    success: true,
    reason: null,
    branch: "task-105-double-numbers",
    baseCommit: base,
    commit: project.git("rev-parse", "task-105-double-numbers"),
    confidence: 0.8,
    maxIterations: 5,
    iterations: [
      { passed: false, class: "tactical", gates: [{ passed: true }, { name: "test", passed: false }] },
      { passed: false, class: "tactical", coverage: { changedLines: 75 } },
      { passed: true, class: null },
    ],
    coverage: { changedLines: 100 },
    usage: { modelCalls: project.models.requests.length },
  });
  expect(code).toBe(0);
  expect(new Set(project.asked("design").map(({ provider }) => provider))).toEqual(new Set(["anthropic"]));
  expect(new Set(project.asked("implement").map(({ provider }) => provider))).toEqual(new Set(["google"]));

  expect(project.git("log", "--format=%s", `main..${json.branch}`)).toBe("feat: build what the task asks");
  expect(project.git("show", `${json.branch}:docs/adr/${json.branch}.md`)).toBe(
    project.artifact("task_105_adr.md").trim(),
  );
  expect([project.git("rev-parse", "main"), project.git("status", "--porcelain")]).toEqual([base, ""]);
  expect(JSON.parse(project.artifact("task_105_result.json"))).toEqual(json);

  const again = await project.cli("run", "task 105", "--json");
  expect([again.code, again.json]).toEqual([0, json]);
  expect((await project.cli("status", "Task-105", "--json")).json).toEqual(json);
  const log = project
    .artifact("automation.log")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(log.filter(({ msg }) => msg === "API call")).toHaveLength(project.models.requests.length);
  expect(project.models.requests).toHaveLength(json.usage.modelCalls);
});
