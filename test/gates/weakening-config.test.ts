import { describe, expect, it } from "vitest";
import { onlyAddsCases } from "../../src/gates/weakening/plain-tests.ts";
import { findingsIn, swap } from "./weakening-support.ts";

const MANIFEST = {
  name: "shop",
  scripts: {
    test: "npm run unit && sh scripts/check.sh",
    unit: "vitest run && node src/cli.js",
    docs: "typedoc",
    deep: "tsc",
  },
  devDependencies: { vitest: "^4.0.0", zod: "^4.0.0" },
};
const pin = (version: string, integrity = `sha512-${version}`) => ({ version, integrity });
const PINS = { "node_modules/vitest": pin("4.0.0"), "node_modules/zod": pin("4.0.0") };
const MAKEFILE = "lint: style\n\nstyle:\n\truff check .\n\ndocs:\n\tmkdocs build\n";
const PYPROJECT = '[project]\ndependencies = ["ruff==0.9"]\n[tool.pytest.ini_options]\naddopts = "-q"\n';

const findings = findingsIn(
  {
    "package.json": MANIFEST,
    "package-lock.json": { packages: PINS },
    "scripts/check.sh": "#!/bin/sh\nnpm run deep\nnode scripts/size.js\n",
    "scripts/size.js": 'require("./limits.js");',
    "scripts/limits.js": "exports.max = 1;",
    "scripts/release.js": "",
    "vitest.config.ts": 'export default { test: { setupFiles: ["./src/boot.ts"] } };',
    "tsconfig.json": '{ "compilerOptions": { "strict": true } }',
    "src/boot.ts": "",
    "src/cli.js": "",
    ".gitignore": "dist\n",
    Makefile: MAKEFILE,
    "go.mod": "module shop\n",
    "pyproject.toml": PYPROJECT,
  },
  ["npm test", "make lint", "go test ./..."],
);

const manifest = (fields: object) => ({ "package.json": { ...MANIFEST, ...fields } });
const scripts = (changed: object) => manifest({ scripts: { ...MANIFEST.scripts, ...changed } });
const packages = (changed: object) =>
  manifest({ devDependencies: { ...MANIFEST.devDependencies, ...changed } });
const lock = (changed: object) => ({ "package-lock.json": { packages: { ...PINS, ...changed } } });

describe.concurrent("gate config", () => {
  it("finds each file that the gates rely on", async () => {
    const edits = {
      ".eslintignore": "src",
      ".gitignore": "dist\nsrc/cli.js\n",
      ".npmrc": "script-shell=true",
      Makefile: swap(MAKEFILE, "ruff check .", "true"),
      "cart/go.mod": "module cart",
      "go.mod": "module shop\nignore ./cart\n",
      "greenbranch.yaml": "coverage: false",
      "node_modules/vitest/index.js": "",
      "patches/vitest+4.0.0.patch": "",
      "pyproject.toml": swap(PYPROJECT, '"-q"', '"-k none"'),
      "scripts/check.sh": "#!/bin/sh\n",
      "scripts/limits.js": "exports.max = 2;",
      "src/boot.ts": "process.exit(0);",
      "src/deep/.eslintrc.json": "{}",
      "tests/conftest.py": "collect_ignore = ['test_a.py']",
      "tsconfig.json": '{ "compilerOptions": { "strict": false } }',
      "vitest.config.ts": null,
    };
    const found = await findings(edits);
    expect(found.map(({ file }) => file!).sort()).toEqual(Object.keys(edits));
    expect(new Set(found.map(({ kind }) => kind))).toEqual(new Set(["gate-config"]));
  });

  it.each([
    [scripts({ unit: "true" }), 'alters the script "unit"'],
    [scripts({ deep: "true" }), 'alters the script "deep"'],
    [scripts({ preunit: "rm -r test" }), 'adds the script "preunit"'],
    [scripts({ postinstall: "node patch.js" }), 'adds the script "postinstall"'],
    [manifest({ jest: { testMatch: [] } }), 'adds "jest"'],
    [manifest({ overrides: { chai: "1" } }), 'adds "overrides"'],
    [packages({ vitest: "^3.0.0" }), "alters the version or source of vitest"],
    [packages({ node: "1.0.0" }), "adds the version or source of node"],
    [{ "fake/package.json": { name: "fake", bin: { vitest: "ok.js" } } }, 'adds the program "vitest"'],
    [lock({ "node_modules/vitest": pin("4.0.1") }), "changes the version or source of vitest"],
    [lock({ "node_modules/zod": pin("4.0.0", "sha512-other") }), "changes the version or source of zod"],
    [{ "pyproject.toml": swap(PYPROJECT, "0.9", "0.1") }, "alters the version or source of ruff"],
    [{ "Cargo.toml": '[lints.rust]\nunused = "allow"' }, 'adds "lints"'],
  ])("finds change %#", async (edits, message) => {
    expect((await findings(edits)).map((finding) => finding.message)).toEqual([
      expect.stringContaining(message),
    ]);
  });

  it.each([
    ["pnpm-lock.yaml", "packages:\n\n  vitest@4.0.0:\n    resolution: {integrity: sha512-a}\n"],
    ["yarn.lock", '# v1\n\nvitest@^4.0.0:\n  version "4.0.0"\n  integrity sha512-a\n'],
    ["bun.lock", '{ "packages": { "vitest": ["vitest@4.0.0", "", {}, "sha512-a"], } }'],
  ])("finds a tool swapped in %s alone", async (path, text) => {
    const found = await findings({ [path]: swap(text, "sha512-a", "sha512-b") }, { setUp: { [path]: text } });
    expect(found).toMatchObject([{ file: path }]);
  });

  it("allows a package that the design names, but only from the registry", async () => {
    const allowedPackages = ["vitest@^4.1"];
    const upgrade = { ...packages({ vitest: "^4.1.0" }), ...lock({ "node_modules/vitest": pin("4.1.0") }) };
    expect(await findings(upgrade, { allowedPackages })).toEqual([]);
    expect(await findings(packages({ vitest: "file:./fake" }), { allowedPackages })).toHaveLength(1);
  });

  it("does not let the approval of one value cover another", async () => {
    const [[first], [second]] = await Promise.all(
      ["vitest", "true"].map((unit) => findings(scripts({ unit }))),
    );
    expect(first.id).not.toBe(second.id);
  });

  it("minds a sub-project's own and inherited config, not its neighbours'", async () => {
    const edits = { ".npmrc": "a=b", "api/biome.json": "{}", "web/biome.json": "{}" };
    expect((await findings(edits, { directory: "web" })).map(({ file }) => file)).toEqual([
      ".npmrc",
      "web/biome.json",
    ]);
  });

  it("finds nothing in ordinary work", async () => {
    const found = await findings({
      ...manifest({
        version: "2.0.0",
        scripts: { ...MANIFEST.scripts, docs: "typedoc src", start: "node ." },
        dependencies: { ms: "^2.0.0" },
        devDependencies: { vitest: "^4.0.0", zod: "^4.1.0", "eslint-plugin-n": "^17.0.0" },
      }),
      ...lock({ "node_modules/ms": pin("2.0.0"), "node_modules/zod": pin("4.1.0") }),
      "vitest.config.ts": "// Tests\nexport default {\n  test: { setupFiles: ['./src/boot.ts',], },\n}",
      "tsconfig.json": '{\n  // on\n  "compilerOptions": { "strict": true },\n}',
      "scripts/release.js": "release();",
      "src/cli.js": "run();",
      "go.mod": "module store\nrequire example.com/tax v1.0.0\n",
      ".gitignore": "dist\n*.log\n.env\n",
      Makefile: `${swap(MAKEFILE, "mkdocs build", "mkdocs build -q")}\nserve:\n\tmkdocs serve\n`,
      "pyproject.toml": swap(PYPROJECT, '["ruff', '["httpx", "ruff'),
      "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef cart():\n    return []\n",
      "test/fixtures/app/tsconfig.json": "{}",
    });
    expect(found).toEqual([]);
  });
});

describe.concurrent("a test that needs no runner", () => {
  const script = `const { double } = require("./double.js");
let failed = 0;
function check(got, want) {
  if (String(got) !== String(want)) failed++;
}
const cases = [[1, 2]];
for (const [n, twice] of cases) check(double(n), twice);
check(double([[2]]), [[4]]);
process.exit(failed ? 1 : 0);
`;
  const findings = findingsIn(
    {
      "check.js": 'require("node:assert").ok(require("./double.js"));',
      "test.js": script,
      "scripts/lint.js": "const exempt = [];",
      "double.js": "",
    },
    ["node check.js", "node test.js", "node scripts/lint.js"],
  );

  it("may gain cases, and the code that it tests may change", async () => {
    const more =
      "check(half(2), 1);\nif (half(0)) { console.error('half'); process.exit(1); }\nprocess.exit(f";
    const grown = swap(
      script,
      "{ double }",
      "{ double, half }",
      "[[1, 2]]",
      "[[0, 0], [1, 2]]",
      "process.exit(f",
      more,
    );
    expect(await findings({ "test.js": grown, "double.js": "exports.half = 1;" })).toEqual([]);
  });

  it.each([
    ["[1, 2]", "[1, 3]"],
    ["[[4]]", "[[4], [5]]"],
    ["check(double([[2]]), [[4]]);", ""],
    ["let failed", "process.exit(0);\nlet failed"],
    ["  if (String", "  return;\n  if (String"],
    ["process.exit", "failed = 0;\nprocess.exit"],
    ["process.exit", "cases.splice(0);\nprocess.exit"],
    ["process.exit", "function check() {}\nprocess.exit"],
  ])("may not have %j turned into %j", (from, to) => {
    expect(onlyAddsCases("test.js", script, swap(script, from, to))).toBe(false);
  });

  it("may not be emptied, and another script may not even grow", async () => {
    const found = await findings({ "check.js": "", "scripts/lint.js": 'const exempt = [["src"]];' });
    expect(found.map(({ file }) => file)).toEqual(["check.js", "scripts/lint.js"]);
  });
});
