import { adr, finish, reply, type Script, verdict, write } from "./models.ts";

// Plain scripts stand in for a linter and its fixer: they need no install and start in milliseconds.
const lint = `\
for file in $(grep -l ' $' src/*); do
  if [ "$1" = --fix ]; then sed -i 's/ *$//' "$file"; continue; fi
  printf '%s\\n' 'Checking formatting...' "[warn] $file" '[warn] Code style issues found in the above file. Run Prettier with --write to fix.'
  status=1
done
exit \${status:-0}
`;

/** A test file with one case. `body` can use `assert` and, as `it`, whatever the module exports. */
export const testOf = (module: string, body: string) => `\
import assert from "node:assert/strict";
import { test } from "node:test";
import * as it from "../src/${module}.js";

test("${module}", () => {
  ${body}
});
`;

/** A project with real gates that take a fraction of a second: a lint, and node:test with lcov coverage. */
export const sampleFiles = {
  "package.json": `${JSON.stringify({ name: "sample", type: "module" }, null, 2)}\n`,
  ".gitignore": "node_modules/\nlcov.info\n.env\n",
  "lint.sh": lint,
  "src/add.js": "export const add = (a, b) => a + b;\n",
  "test/add.test.js": testOf("add", "assert.equal(it.add(1, 2), 3);"),
  "PLAN.md": "## Task-105: Double numbers\n\nAdd `double`.\n\n- [ ] double(2) is 4\n",
};

export const sampleConfig = {
  install: false,
  fix: "sh lint.sh --fix",
  gates: {
    lint: "sh lint.sh",
    test: "node --test --test-isolation=none --experimental-test-coverage --test-reporter=tap --test-reporter-destination=stdout --test-reporter=lcov --test-reporter-destination=lcov.info",
  },
  coverage: { report: "lcov.info" },
};

/** Gates that cost no CPU, for tests that are about something else. */
export const quickGates = { gates: { test: "true" }, coverage: false, fix: undefined };

/** Files that add a tested function, which is right unless `body` says otherwise. */
export const doubling = (name = "double", body = "n * 2") => ({
  [`src/${name}.js`]: `export const ${name} = (n) => ${body};\n`,
  [`test/${name}.test.js`]: testOf(name, `assert.equal(it.${name}(2), 4);`),
});

export const iterationOf = ({ prompt }: { prompt: string }) =>
  Number(/^Iteration (\d+) of/m.exec(prompt)?.[1]);

/** An executor that writes these files in each iteration, the last of them from then on, and finishes. */
export const writing =
  (...iterations: Record<string, string>[]): Script =>
  (request) => {
    const files = Object.entries(iterations[iterationOf(request) - 1] ?? iterations.at(-1)!);
    return request.turn === 0 && files.length > 0
      ? reply(...files.map(([path, text]) => write(path, text)))
      : reply(finish());
  };

/** A model that does every step well, except for the steps given. */
export function scripted(steps: Record<string, Script> = {}): Script {
  const all: Record<string, Script> = {
    design: () => reply(finish(adr())),
    implement: writing(doubling()),
    triage: () => reply(finish({ class: "tactical", advice: "Read the failure again." })),
    review: () => reply(finish(verdict())),
    ...steps,
  };
  return (request) => all[request.step](request);
}
