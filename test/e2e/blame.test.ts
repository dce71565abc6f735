import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { tempDir } from "../support/repo.ts";
import { doubling, sampleConfig, scripted, testOf, writing } from "../support/sample.ts";

const classes = ({ iterations }) => iterations.map((iteration) => iteration.class);
const brokenBase = { "test/add.test.js": testOf("add", "assert.equal(it.add(1, 2), 4);") };

it("sends each failure to the cheapest remedy, and asks the architect only when it must", async () => {
  const untidy = doubling("double", "n * 3; //  \n");
  const project = await scenario({
    config: { limits: { maxIterations: 5 } },
    script: scripted({
      implement: writing(
        untidy,
        { "notes.txt": "The same failure, after a repair.\n" },
        {
          ...doubling(),
          "src/double.js": 'import "./b.js";\nexport const double = (n) => n * 2;\n',
          "src/b.js": 'throw new TypeError("Class extends value undefined is not a constructor or null");\n',
        },
        { ...doubling("double", "n * 2; //  \n"), "src/b.js": "" },
      ),
    }),
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect([json.status, classes(json)], stderr).toEqual([
    "passed",
    ["tactical", "tactical", "strategic", null],
  ]);
  expect(project.models.requests.filter(({ turn }) => turn === 0).map(({ step }) => step)).toEqual(
    "design implement implement triage implement design implement review".split(" "),
  );
  expect(project.asked("implement").at(2).prompt).toContain("test/double.test.js:6");
  expect(project.git("show", `${json.branch}:src/double.js`)).not.toMatch(/ $/m);
});

it("blocks on a red base before the executor is called, and under `fix` makes it part of the task", async () => {
  const project = await scenario({
    files: { "src/add.js": "export const add = (a, b) => a - b;\n" },
    script: scripted({
      implement: writing(doubling(), { "src/add.js": "export const add = (a, b) => a + b;\n" }),
    }),
  });
  const blocked = await project.cli("run", "Task-105", "--json");
  expect([blocked.code, blocked.json.reason]).toEqual([
    3,
    { code: "red-base", message: expect.stringContaining("test/add.test.js:6") },
  ]);
  expect(project.asked("implement")).toEqual([]);

  writeFileSync(join(project.root, "greenbranch.yaml"), JSON.stringify({ ...sampleConfig, redBase: "fix" }));
  const { json, stderr } = await project.cli("run", "Task-105", "--retry", "--json");
  expect([json.status, classes(json)], stderr).toEqual(["passed", ["tactical", null]]);
  expect(project.asked("implement")[0].prompt).toMatch(/part of your task[^]*test\/add\.test\.js:6/);
});

it("under `tolerate` counts only new failures, and reports the old", async () => {
  const project = await scenario({
    files: brokenBase,
    config: { redBase: "tolerate" },
    script: scripted({ implement: writing(doubling("double", "n * 3"), doubling()) }),
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  const tolerated = [{ file: "test/add.test.js" }];
  expect(
    json.iterations.map(({ gates }) => gates[1]),
    stderr,
  ).toMatchObject([
    { passed: false, diagnostics: [{ file: "test/double.test.js" }], tolerated },
    { passed: true, tolerated },
  ]);
  expect(json).toMatchObject({ status: "passed", coverage: { changedLines: 100 } });
});

it("blocks when the machine breaks under a run, which costs no iteration and no second run of the base", async () => {
  const machine = tempDir();
  const fault = join(machine, "fault");
  const project = await scenario({
    config: {
      sandbox: false,
      gates: {
        ...sampleConfig.gates,
        build: `git rev-parse HEAD >> ${machine}/runs; ! cat ${fault} 2>/dev/null`,
      },
    },
    script: scripted({
      implement(request) {
        writeFileSync(fault, "Error: ENOSPC: no space left on device, write\n");
        return writing(doubling())(request);
      },
    }),
  });
  const blocked = await project.cli("run", "Task-105", "--max-iterations", "1", "--json");
  expect([blocked.code, blocked.json.reason]).toEqual([
    3,
    { code: "environment", message: expect.stringContaining("Free some disk space") },
  ]);

  const paid = project.asked("implement").length;
  rmSync(fault);
  rmSync(join(machine, "runs"));
  const { json, stderr } = await project.cli("run", "Task-105", "--retry", "--json");
  expect([json.status, classes(json)], stderr).toEqual(["passed", [null]]);
  expect([project.asked("implement").length, project.asked("triage")]).toEqual([paid, []]);
  expect(readFileSync(join(machine, "runs"), "utf8")).not.toContain(json.baseCommit);
});

it("reports a flaky test and does not send it for repair, even beside a real failure", async () => {
  // In a checkout that holds the change, it fails the first time.
  const flaky = `import fs from "node:fs";
import { test } from "node:test";
test("the weather", () => {
  const first = fs.readdirSync("src").length > 1 && !fs.existsSync("ran");
  fs.writeFileSync("ran", "");
  if (first) throw new Error("rain");
});\n`;
  const project = await scenario({
    files: { "test/weather.test.js": flaky },
    config: { fix: false },
    script: scripted({ implement: writing(doubling("double", "n * 2; //  \n"), doubling()) }),
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(json.iterations, stderr).toMatchObject([
    { class: "trivial", gates: [{ passed: false }, { passed: true, flaky: true }] },
    {
      passed: true,
      gates: [{ passed: true }, { flaky: true, note: expect.stringContaining("the weather") }],
    },
  ]);
});

it("blames the change, not the machine, for a fake fault and for a test that scribbles on a file", async () => {
  const saying = (code) => ({
    "test/double.test.js": testOf("double", `assert.equal(it.double(2), 4); ${code}`),
  });
  const project = await scenario({
    files: { "log.txt": "" },
    script: scripted({
      implement: writing(
        { ...doubling(), ...saying('throw new Error("ENOSPC: no space left on device");') },
        saying('process.getBuiltinModule("fs").appendFileSync("log.txt", "again");'),
        doubling(),
      ),
    }),
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect([json.status, json.iterations.length], stderr).toEqual(["passed", 3]);
  expect(project.git("show", `${json.branch}:log.txt`)).toBe("");
});

it("finds no change where a gate undoes all that the executor did", async () => {
  const project = await scenario({
    config: { gates: { ...sampleConfig.gates, lint: "sh lint.sh --fix" } },
    script: scripted({ implement: writing({ "src/add.js": "export const add = (a, b) => a + b;  \n" }) }),
  });
  const { code, json } = await project.cli("run", "Task-105", "--json");
  expect([code, json.reason?.code]).toEqual([1, "no-change"]);
});

it("blocks on gates that never leave a tracked file alone", async () => {
  const project = await scenario({
    files: { "builds.txt": "" },
    config: { gates: { build: "echo built >> builds.txt" }, coverage: false },
  });
  const { code, json } = await project.cli("run", "Task-105", "--json");
  expect([code, json.reason]).toEqual([
    3,
    { code: "environment", message: expect.stringContaining("builds.txt") },
  ]);
  expect(project.asked("implement")).toEqual([]);
});
