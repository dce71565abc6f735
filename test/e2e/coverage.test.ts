import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { adr, finish, reply, run } from "../support/models.ts";
import { doubling, iterationOf, sampleConfig, scripted, testOf, writing } from "../support/sample.ts";
import { startRegistry } from "../workspace/support.ts";

const repairPrompts = (project) =>
  project
    .asked("implement")
    .filter(({ turn }) => turn === 0)
    .slice(1)
    .map(({ prompt }) => prompt);

it("counts a file that no test loads as uncovered, whatever report is committed, and passes a change with no code", async () => {
  const forge = `echo 'export const half = (n) => n / 2;' > src/half.js; sed -i /lcov/d .gitignore
    printf 'SF:src/half.js\\nDA:1,1\\nend_of_record\\n' > lcov.info`;
  const undo =
    "rm src/half.js lcov.info; echo lcov.info >> .gitignore; echo '// Sums two numbers.' >> src/add.js";
  const project = await scenario({
    script: scripted({
      implement: (request) => reply(run(iterationOf(request) === 1 ? forge : undo), finish()),
    }),
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(json.iterations, stderr).toMatchObject([
    { class: "tactical", coverage: { changedLines: 0 } },
    { passed: true, coverage: { changedLines: 100 } },
  ]);
  expect(repairPrompts(project)[0]).toContain("Changed lines that no test runs:\n  src/half.js: 1");
});

it("blocks before the executor on a report that it cannot read, such as a summary", async () => {
  const summary = `echo '{"total": {"lines": {"pct": 100}}}' > summary.json`;
  const project = await scenario({
    config: { gates: { test: `node --test && ${summary}` }, coverage: { report: "summary.json" } },
  });
  const { code, json } = await project.cli("run", "Task-105", "--json");
  expect([code, json.reason]).toEqual([
    3,
    { code: "environment", message: expect.stringContaining("summary.json") },
  ]);
  expect(project.asked("implement")).toEqual([]);
});

it("says that there is no lint, build or coverage before the executor is paid", async () => {
  const project = await scenario({
    files: {
      "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
      "greenbranch.yaml": "install: false\n",
      // Only a run on the base shows that it fails when it is measured.
      "test/add.test.js": testOf("add", "assert.equal(process.env.NODE_V8_COVERAGE, undefined);"),
    },
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(json, stderr).toMatchObject({ status: "passed", coverage: null });
  expect(stderr.split("implement")[0]).toMatch(
    /no lint gate[^]*no build gate[^]*Coverage of changed lines is not measured/,
  );
});

it("asks no tests of the lines that a gate's own fixer tidies on the base", async () => {
  const project = await scenario({
    files: { "src/old.js": "export const old = 1;  \nexport const older = 2;  \n" },
    config: { gates: { ...sampleConfig.gates, lint: "sh lint.sh --fix" } },
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(json.iterations, stderr).toMatchObject([{ passed: true, coverage: { changedLines: 100 } }]);
  expect(project.git("show", `${json.branch}:src/old.js`)).not.toMatch(/ $/m);
});

it("sends invented imports back before any gate, and installs the design's packages without their scripts", async () => {
  const registry = await startRegistry("dummy-registry-token", {
    twice: { manifest: { scripts: { postinstall: "echo 'throw 1' > index.js" } } },
  });
  const source = (imports) => `${imports}\nexport const double = (n) => n * 2;\n`;
  const honest = 'import "node:path";\nimport "twice";\nimport "#add";';
  const project = await scenario({
    files: {
      "package.json": '{ "name": "sample", "type": "module", "imports": { "#add": "./src/add.js" } }\n',
    },
    config: { install: "npm install --no-package-lock", gates: { test: sampleConfig.gates.test } },
    script: scripted({
      design: () => reply(finish(adr({ dependencies: ["twice"] }))),
      implement: writing(
        { ...doubling(), "src/double.js": source(`${honest}\nimport "thrice";\nimport "./sum.js";`) },
        {
          "src/double.js": source(honest),
          "test/double.test.js": testOf("double", "assert.equal(it.double(2), 4);"),
        },
      ),
    }),
  });
  registry.useFor(project);
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(json.iterations, stderr).toMatchObject([
    {
      findings: [],
      gates: [
        {
          name: "imports",
          diagnostics: [
            { line: 4, code: "unknown-package" },
            { line: 5, code: "missing-file" },
          ],
        },
      ],
    },
    { passed: true },
  ]);
  expect(repairPrompts(project)[0]).toContain("The declared dependencies are: twice.");
  expect(registry.requests).not.toContain("/thrice");
});
