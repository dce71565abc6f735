import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { requiredPrograms } from "../../src/config/resolve.ts";
import { cleanEnv, tempDir, writeFiles } from "../support/repo.ts";
import { detect } from "./support.ts";

const withScripts = (scripts: object, more = {}) => detect({ "package.json": { scripts, ...more } });
const tested = { scripts: { test: "mocha" } };

describe("package managers", () => {
  it.each([
    [{ "package-lock.json": "" }, undefined, "npm", "npm ci"],
    [{}, undefined, "npm", "npm install --no-package-lock"],
    [{ "pnpm-lock.yaml": "", "package-lock.json": "" }, undefined, "pnpm", "pnpm install --frozen-lockfile"],
    [{ "yarn.lock": "" }, "pnpm@9.0.0+sha512.a", "pnpm", "pnpm install --no-lockfile"],
    [{ "yarn.lock": "# yarn lockfile v1" }, undefined, "yarn", "yarn install --frozen-lockfile"],
    [{ "yarn.lock": "__metadata:\n" }, undefined, "yarn-berry", "yarn install --immutable"],
    [{}, "yarn@4.1.0", "yarn-berry", "yarn install --no-immutable"],
    [{ "bun.lock": "" }, undefined, "bun", "bun install --frozen-lockfile"],
  ])("%j with packageManager %s is %s", async (files, packageManager, manager, command) => {
    const { install } = await detect({ "package.json": { ...tested, packageManager }, ...files });
    expect(install).toEqual({ manager, command, directory: "." });
  });

  it("installs at the root of the workspace that holds the directory, and only then", async () => {
    const files = {
      "package.json": {},
      "pnpm-workspace.yaml": "packages: ['apps/*', '!apps/old']",
      "pnpm-lock.yaml": "",
      "apps/web/package.json": tested,
      "apps/old/package.json": tested,
    };
    expect((await detect(files, { directory: "apps/web" })).install).toMatchObject({
      manager: "pnpm",
      directory: ".",
    });
    expect((await detect(files, { directory: "apps/old" })).install).toMatchObject({
      manager: "npm",
      directory: "apps/old",
    });
  });

  it("builds a workspace before it is linted, and a single package after", async () => {
    const scripts = { lint: "eslint .", build: "tsc" };
    const files = { "package.json": { scripts, workspaces: ["p/*"] }, "p/a/package.json": {} };
    expect(Object.keys((await detect(files)).gates)).toEqual(["build", "lint"]);
    expect(Object.keys((await withScripts(scripts)).gates)).toEqual(["lint", "build"]);
  });

  it("runs the packages' scripts when the workspace's root has none", async () => {
    const files = { "package.json": { workspaces: ["p/*"] }, "p/a/package.json": tested };
    expect((await detect(files)).gates).toEqual({ test: "npm run test --workspaces --if-present" });
    const watcher = { "p/b/package.json": { scripts: { test: "jest --watch" } } };
    expect((await detect({ ...files, ...watcher })).gates).toEqual({ test: "(cd p/a && npm run test)" });
  });
});

describe("gates", () => {
  it("finds them however the scripts are named", async () => {
    const { gates } = await withScripts({
      "test:unit": "vitest",
      test: "vitest --watch",
      "check-types": "tsc",
      compile: "tsup",
      lint: "eslint --fix .",
      "lint:check": "eslint .",
      format: "prettier --check .",
    });
    expect(Object.values(gates)).toEqual(
      ["format", "lint:check", "compile", "check-types", "test:unit"].map((script) => `npm run ${script}`),
    );
  });

  it("passes over placeholders, writers, nested watchers and what another gate runs", async () => {
    const { gates, notes } = await withScripts({
      test: 'echo "Error: no test specified" && exit 1',
      format: "prettier --write .",
      build: "npm run dev",
      dev: "tsc -w",
      lint: "run-s lint:*",
      "lint:types": "tsc",
    });
    expect(gates).toEqual({ lint: "npm run lint" });
    expect(notes).toEqual([
      expect.stringContaining("No test script"),
      expect.stringContaining("No coverage tool"),
    ]);
  });

  it("keeps a check script that does more than the other gates", async () => {
    const { gates } = await withScripts({ lint: "eslint .", check: "npm run lint && svelte-check" });
    expect(gates).toEqual({ lint: "npm run lint", check: "npm run check" });
  });

  it("lets the config replace each part", async () => {
    const { settings, notes } = await detect(
      { "package.json": tested, "yarn.lock": "" },
      {
        gates: { all: { command: "make check", timeout: "1h" } },
        install: "yarn",
        fix: false,
        coverage: false,
      },
    );
    expect(settings).toMatchObject({
      gates: [{ name: "all", command: "make check", timeoutMs: 3_600_000 }],
      install: { command: "yarn", manager: "yarn" },
      fix: null,
      coverage: null,
    });
    expect([notes, requiredPrograms(settings)]).toEqual([[], ["yarn", "make"]]);
  });

  it.each([
    [{ "web/package.json": tested }, {}, 'set "directory" there, such as to web'],
    [{ "apps/web/package.json": tested }, { directory: "app/web" }, 'Did you mean "apps/web"?'],
    [{ "package.json": "{ scripts" }, {}, "package.json is not valid JSON"],
    [{ "package.json": tested }, { gates: {} }, "is empty"],
    [{ "package.json": tested }, { coverage: { min: 90 } }, "add c8"],
  ])("refuses %j with %j", async (files, config, message) => {
    await expect(detect(files, config)).rejects.toThrow(message);
  });
});

describe("fixers", () => {
  it.each([
    [{ lint: "eslint ." }, "npm run lint -- --fix"],
    [
      { lint: "eslint .", "lint:fix": "eslint --fix .", format: "prettier -w ." },
      "npm run lint:fix; npm run format",
    ],
    [{ lint: "biome ci ." }, "npx --no-install biome check . --write"],
    [{ test: "xo && ava" }, "npx --no-install xo --fix"],
    [
      { lint: 'prettier -c "src/**" && eslint src/*.js && tsc' },
      "npx --no-install eslint src/*.js --fix; npx --no-install prettier 'src/**' --write",
    ],
    [{ lint: "tsc" }, null],
  ])("for %j", async (scripts, fix) => {
    expect((await withScripts(scripts)).fix).toBe(fix);
  });
});

describe("coverage", () => {
  const v8 = { "@vitest/coverage-v8": "4" };
  const vitestFlags = "--coverage.reportsDirectory=coverage --coverage.reporter=lcovonly";
  const jestFlags = '--coverage --coverageDirectory="$PWD/coverage" --coverageReporters=lcovonly';

  it.each([
    [{ test: "vitest run" }, v8, `npm test -- --coverage.enabled ${vitestFlags}`],
    [{ test: "vitest --coverage" }, v8, `npm test -- ${vitestFlags}`],
    [{ test: "vitest run" }, {}, undefined],
    [{ test: "tsc && npm run unit", unit: "NODE_ENV=test jest" }, {}, `npm test -- -- ${jestFlags}`],
    [{ test: "TZ=UTC jest && tsd" }, {}, `npm test && TZ=UTC npx --no-install jest ${jestFlags}`],
    [
      { test: "nyc --reporter=text mocha" },
      {},
      expect.stringMatching(/^npm test && npx --no-install nyc report /),
    ],
    [{ test: "ava" }, { c8: "10" }, expect.stringMatching(/^npx --no-install c8 .* npm test$/)],
    [{ test: "tsc && node --test dist/" }, {}, undefined],
    [{ test: "turbo run test" }, v8, undefined],
  ])("for %j with %j", async (scripts, devDependencies, command) => {
    expect((await withScripts(scripts, { devDependencies })).coverage?.variant?.command).toEqual(command);
  });

  it.each([
    ["pnpm -r test", "npm test"],
    ["npm run test --workspaces", "npm test"],
    [undefined, "npm run test --workspaces --if-present"],
  ])("measures each package that has a tool when the root's test script is %j", async (test, gate) => {
    const files = {
      "package.json": { workspaces: ["p/*"], scripts: { test }, devDependencies: v8 },
      "p/a/package.json": { scripts: { pretest: "tsc", test: "vitest run" } },
      "p/b/package.json": { scripts: { test: "jest" } },
      "p/c/package.json": tested,
    };
    const { coverage, notes } = await detect(files);
    expect(coverage).toMatchObject({ report: "coverage/lcov.info", packages: ["p/a", "p/b"] });
    expect(coverage?.variant?.command.split(" && ")).toEqual([
      gate,
      `(cd p/a || exit 0; npm test -- --coverage.enabled ${vitestFlags})`,
      `(cd p/b || exit 0; npm test -- ${jestFlags})`,
    ]);
    expect(notes.at(-1)).toContain("only in p/a, p/b");

    const merged = { report: "coverage/lcov.info", min: 80 };
    expect((await detect(files, { coverage: merged })).coverage).toEqual(merged);
  });

  it("keeps the report out of a folder that the project tracks", async () => {
    const { coverage } = await detect({
      "package.json": { scripts: { test: "jest" } },
      "coverage/index.js": "",
    });
    expect(coverage?.report).toBe(".coverage-report/lcov.info");
  });

  it.each(["node --test", "node --test --test-reporter dot *.test.js"])(
    "really writes the report for %s",
    async (test) => {
      const root = tempDir();
      const files = {
        "package.json": JSON.stringify({ scripts: { test } }),
        "sum.js": "exports.sum = (a, b) => a + b;\n",
        "sum.test.js": 'require("node:test")("sums", () => { require("./sum.js").sum(1, 2); });\n',
      };
      writeFiles(root, files);
      const { coverage } = await detect(files);
      execSync(coverage!.variant!.command, { cwd: root, env: cleanEnv(), stdio: "pipe" });
      expect(readFileSync(join(root, coverage!.report), "utf8")).toMatch(/SF:.*sum\.js/);
    },
  );
});

describe("other languages", () => {
  const python = {
    "pyproject.toml":
      '[project]\nname = "a"\n[project.optional-dependencies]\ndev = ["ruff", "mypy", "pytest-cov>=5"]\ngpu = ["black"]\n[tool.mypy]',
    "src/a/__init__.py": "",
    "tests/test_a.py": "",
  };

  it("runs Python's tools from an environment of their own", async () => {
    const { gates, install, coverage, fix } = await detect(python);
    expect(install?.command).toMatch(/^python3 -m venv .*pip install pytest -e '\.\[dev\]'$/);
    expect(gates).toEqual({
      lint: ".venv/bin/ruff check .",
      typecheck: ".venv/bin/mypy src",
      test: ".venv/bin/python -m pytest",
    });
    expect(fix).toBe(".venv/bin/ruff check --fix .");
    expect(coverage?.variant?.command).toBe(`${gates.test} --cov --cov-report=lcov:coverage/lcov.info`);
  });

  it("finds Python's tools in the smallest extra that has them, whatever its name", async () => {
    const { gates, install } = await detect({
      ...python,
      "pyproject.toml":
        '[project.optional-dependencies]\nall = ["torch", "ruff", "pytest"]\nqa = ["ruff"]\nci = ["pytest"]',
    });
    expect([gates.lint, install?.command]).toEqual([
      ".venv/bin/ruff check .",
      expect.stringContaining("-e '.[ci,qa]'"),
    ]);
  });

  it("lets a Python project that declares nothing use the machine's packages", async () => {
    const { install } = await detect({ "pytest.ini": "", "test_a.py": "" });
    expect(install?.command).toBe(
      "python3 -m venv .venv --system-site-packages && .venv/bin/pip install pytest",
    );
  });

  it("uses uv where it is locked", async () => {
    const { settings } = await detect({ ...python, "uv.lock": "" });
    expect([settings.install?.command, requiredPrograms(settings)]).toEqual([
      "uv sync --locked --extra dev",
      ["uv"],
    ]);
  });

  it("runs clippy and rustfmt only where the project does", async () => {
    const crate = { "Cargo.toml": "[workspace]" };
    expect(Object.keys((await detect(crate)).gates)).toEqual(["build", "test"]);
    const { gates, fix } = await detect({
      ...crate,
      ".github/workflows/ci.yml": "cargo fmt\ncargo clippy -- -D warnings",
    });
    expect([gates.lint, fix]).toEqual(["cargo clippy --workspace -- -D warnings", "cargo fmt --all"]);
  });

  it("prefers the language that has tests, and says what is left out", async () => {
    const { gates, notes, coverage } = await detect({
      "go.mod": "",
      "package.json": { scripts: { lint: "prettier -c ." } },
    });
    expect(gates.test).toBe("go test ./...");
    expect(coverage?.variant?.command).toBe("go test ./... -coverpkg=./... -coverprofile=coverage.out");
    expect(notes[0]).toContain("those of package.json do not run");
  });
});
