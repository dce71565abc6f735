import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { baselineOf } from "../../src/gates/baseline.ts";
import { Layout } from "../../src/gates/diagnostics/paths.ts";
import { judge } from "../../src/gates/judge.ts";
import { readRun } from "../../src/gates/run.ts";
import { createRepo, workspaceFor } from "../support/repo.ts";

export const FIXTURES = join(import.meta.dirname, "../fixtures");

export const CASES = readdirSync(join(FIXTURES, "gate-output"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    name,
    output: readFileSync(join(FIXTURES, "gate-output", name, "output.txt"), "utf8"),
    ...JSON.parse(readFileSync(join(FIXTURES, "gate-output", name, "case.json"), "utf8")),
  }));

export const caseNamed = (name) => CASES.find((entry) => entry.name === name);

export function runOf(output, { exitCode = 1, root = "/repo", directory = ".", files = [], ...rest } = {}) {
  const result = { output, exitCode, timedOut: false, truncated: false, durationMs: 0, ...rest };
  return readRun("gate", result, new Layout({ root, directory, files }));
}

export const places = (diagnostics) => diagnostics.map(({ file, line, code }) => ({ file, line, code }));

export const testFile = (body, imports = "") =>
  `import assert from "node:assert";\nimport { test } from "node:test";\n${imports}\n${body}\n`;

export const SHOP = {
  "package.json": '{ "type": "module" }\n',
  "src/math.js": "export function add(a, b) {\n  return a + b;\n}\n",
  "test/math.test.js": testFile(
    'test("adds", () => assert.equal(add(1, 2), 3));',
    'import { add } from "../src/math.js";',
  ),
};

export const NODE_TEST = "node --test --test-reporter=tap";
export const WITH_LCOV =
  "mkdir -p coverage && node --test --test-isolation=none --experimental-test-coverage --test-reporter=tap " +
  "--test-reporter-destination=stdout --test-reporter=lcov --test-reporter-destination=coverage/lcov.info";

/** A real repository with a sandboxed workspace. `gates` maps names to commands. */
export async function project(files, { gates = { test: NODE_TEST }, timeoutMs = 60_000, ...rest } = {}) {
  const repo = createRepo(files);
  const settings = {
    directory: ".",
    remote: null,
    install: null,
    sandbox: { network: false, read: [], env: [] },
    fix: null,
    coverage: null,
    redBase: "block",
    gates: Object.entries(gates).map(([name, command]) => ({ name, command, timeoutMs })),
    ...rest,
  };
  const real = await workspaceFor(repo, settings);
  const commands = [];
  const workspace = {
    ...real,
    async lease(request) {
      const checkout = await real.lease(request);
      const run = checkout.run.bind(checkout);
      checkout.run = (command, options) => {
        commands.push(command);
        return run(command, options);
      };
      return checkout;
    },
  };
  const base = repo.git("rev-parse", "HEAD");
  const context = { workspace, settings, base, signal: new AbortController().signal };

  /** Commits the files on top of the base. */
  const change = (changed) => {
    repo.git("checkout", "--quiet", "--detach", base);
    return repo.commit(changed);
  };
  const verdictFor = async (changed, options = {}) => {
    const baseline = await baselineOf(context);
    commands.length = 0;
    return judge({ ...context, baseline, commit: change(changed), ...options });
  };
  return { repo, context, commands, change, verdictFor };
}
