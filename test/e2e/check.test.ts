import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it } from "vitest";
import { caseNamed, places } from "../gates/support.ts";
import { scenario } from "../support/cli.ts";
import { writeFiles } from "../support/repo.ts";
import { doubling, sampleConfig } from "../support/sample.ts";

/** A project on a branch of its own, with no keys. `check` commits files and judges them. */
async function onBranch(options?: Parameters<typeof scenario>[0]) {
  const project = await scenario(options);
  for (const name of Object.keys(project.models.env)) delete project.env[name];
  project.git("checkout", "--quiet", "-b", "work");
  const check = (files) => {
    project.git("reset", "--quiet", "--hard", "main");
    project.commit(files);
    return project.cli("check", "--json");
  };
  return { ...project, check };
}

it("judges the commit and not the edits on top of it, with no model and no Redis", async () => {
  const project = await onBranch();
  const good = await project.check(doubling());
  expect([good.code, good.json], good.stderr).toMatchObject([
    0,
    {
      passed: true,
      class: null,
      gates: [{ name: "lint" }, { name: "test" }],
      coverage: { changedLines: 100 },
    },
  ]);

  project.commit(doubling("double", "n * 3"));
  writeFiles(project.root, doubling());
  const bad = await project.cli("check");
  expect(bad.code).toBe(1);
  expect(bad.stdout).toMatch(/^Failed \(tactical\): test[^]*test\/double\.test\.js:6/);
  expect(bad.stderr).toContain("Uncommitted changes are left out");
  expect(readdirSync(project.env.GREENBRANCH_HOME).join()).not.toContain("redis");
  expect(existsSync(join(project.root, "artifacts"))).toBe(false);
});

it("does not let a commit choose its own gates, or pass its code off as binary", async () => {
  const project = await onBranch();
  const lenient = await project.check({ "greenbranch.yaml": "install: false\ngates: { test: 'true' }\n" });
  expect([lenient.code, lenient.json.findings]).toMatchObject([1, [{ file: "greenbranch.yaml" }]]);

  const { code, json } = await project.check({
    ".gitattributes": "src/marked.js -diff\n",
    "src/marked.js": "export const marked = 1;\n",
    "src/add.js": "export const add = (a, b) => a + b;\n// \0\nexport function unrun() {\n  return 1;\n}\n",
  });
  expect(code).toBe(1);
  expect(json.coverage.uncovered).toEqual([
    { file: "src/add.js", lines: expect.arrayContaining([4]) },
    { file: "src/marked.js", lines: [1] },
  ]);
});

it("reads real tools behind a script's name, and an unknown one by its exit code", async () => {
  const tools = join(import.meta.dirname, "../../node_modules/.bin");
  const project = await onBranch({
    env: { PATH: [tools, process.env.PATH].join(delimiter) },
    files: {
      "verify.sh": "oxlint -D no-debugger lib; a=$?; tsc --noEmit lib/*.ts && exit $a\n",
      "lib/a.ts": "export const a = 1;\n",
    },
    config: {
      gates: { verify: "sh verify.sh", house: "! grep -r TODO lib || { echo 'no loose ends'; exit 7; }" },
      coverage: false,
    },
  });
  const { json } = await project.check({ "lib/a.ts": 'export const a: number = "TODO";\ndebugger;\n' });
  expect(json).toMatchObject({
    class: "tactical",
    gates: [
      { passed: false },
      { exitCode: 7, diagnostics: [], outputTail: expect.stringMatching(/loose ends$/) },
    ],
  });
  expect(places(json.gates[0].diagnostics)).toEqual([
    { file: "lib/a.ts", line: 2, code: expect.stringContaining("no-debugger") },
    { file: "lib/a.ts", line: 1, code: "TS2322" },
  ]);
});

it("places and classifies what each of the other tools prints, and the worst class decides", async () => {
  const cases =
    `eslint10-circular-import prettier-formatting biome-unused-import jest-assertion vitest-assertion
    mocha-assertion pytest-assertion ruff-unused-import mypy-type-mismatch cargo-type-error`
      .split(/\s+/)
      .map(caseNamed);
  const gates = cases.map(({ name, exitCode }) => [
    name,
    `[ ! -f ${name} ] || { sed "s,/repo,$PWD," ${name}; exit ${exitCode}; }`,
  ]);
  const project = await onBranch({ config: { gates: Object.fromEntries(gates), coverage: false } });
  const { json } = await project.check(
    Object.fromEntries(
      cases.flatMap(({ name, output, diagnostics }) => [
        [name, output],
        ...diagnostics.map(({ file }) => [file, "\n"]),
      ]),
    ),
  );
  expect(json.class).toBe("strategic");
  expect(json.gates).toMatchObject(
    cases.map(({ name, class: kind, diagnostics }) => ({
      name,
      class: kind,
      diagnostics: diagnostics.map(({ file, line }) => ({ file, line })),
    })),
  );
});

it("detects the gates of Python, Rust and Go projects, and refuses a project with none", async () => {
  const project = await scenario({ config: null });
  const refused = await project.cli("run", "Task-105");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("No gate was found")]);
  expect(project.models.requests).toEqual([]);

  for (const [files, command] of [
    [{ "go.mod": "module a\n" }, "go test ./..."],
    [{ "Cargo.toml": '[package]\nname = "a"\n' }, "cargo test"],
    [{ "pyproject.toml": "", "test_a.py": "" }, "python -m pytest"],
  ]) {
    project.commit({ "greenbranch.yaml": null, ...files });
    await project.cli("init");
    expect(readFileSync(join(project.root, "greenbranch.yaml"), "utf8")).toContain(command);
  }
});

it("ignores a gate's by-products of any size, and fails a commit that a gate rewrites", async () => {
  const project = await onBranch({
    config: { gates: { ...sampleConfig.gates, lint: "sh lint.sh --fix && truncate -s 200M bundle.bin" } },
  });
  const { code, json, stderr } = await project.check(doubling("double", "n * 2; //  \n"));
  expect([code, json], stderr).toMatchObject([1, { class: "trivial", rewrittenPaths: ["src/double.js"] }]);
});
