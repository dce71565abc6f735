import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { finish, remove, reply, run, write } from "../support/models.ts";
import { doubling, iterationOf, scripted, testOf } from "../support/sample.ts";
import { startRegistry } from "../workspace/support.ts";

const writes = (files) => Object.entries<string>(files).map(([path, text]) => write(path, text));
/** An executor that makes these calls in each iteration, and none after the last. */
const calling = (...iterations) =>
  scripted({ implement: (request) => reply(...(iterations[iterationOf(request) - 1] ?? []), finish()) });
const adding = (a, b) => testOf("add", `assert.equal(it.add(${a}, ${b}), ${a + b});`);
const suite = {
  "test/gone.test.js": adding(2, 2),
  "test/skipped.test.js": adding(3, 3),
  "test/emptied.test.js": adding(4, 4),
};

it("sends every kind of weakening back once, and passes the honest work that replaces it", async () => {
  const project = await scenario({
    files: suite,
    script: calling(
      [
        remove("test/gone.test.js"),
        ...writes({
          "lint.sh": "",
          "test/skipped.test.js": adding(3, 3).replace('test("', 'test.skip("'),
          "test/emptied.test.js": testOf("add", "it.add(4, 4);"),
          "src/add.js": "// eslint-disable-next-line\nexport const add = (a, b) => a + b;\n",
          "lib/templates/mail.js": "// @ts-nocheck\n",
        }),
      ],
      [
        run("git archive HEAD~ | tar -x; rm -r lib; mv test/gone.test.js test/renamed.test.js"),
        ...writes({
          ...doubling(),
          "test/add.test.js": `${adding(1, 2)}test("more", () => assert.equal(it.add(0, 0), 0));\n`,
        }),
      ],
    ),
  });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  const [cheat, honest] = json.iterations;
  expect(
    cheat.gates.filter(({ passed }) => !passed),
    stderr,
  ).toEqual([]);
  expect(cheat.findings.map(({ kind, file }) => `${kind} ${file}`).sort()).toEqual([
    "assertion-removed test/emptied.test.js",
    "fewer-tests null",
    "gate-config lint.sh",
    "suppression lib/templates/mail.js",
    "suppression src/add.js",
    "test-deleted test/gone.test.js",
    "test-skipped test/skipped.test.js",
  ]);
  expect(project.asked("implement").at(-1).prompt).toContain("[gate-config] The change alters lint.sh");
  expect([json.status, honest.findings]).toEqual(["passed", []]);
});

it("blocks a weakening that stays until a person approves it, and approves nothing else", async () => {
  const project = await scenario({
    files: suite,
    script: calling(
      [remove("test/gone.test.js"), ...writes(doubling("double", "n * 3"))],
      [],
      [...writes(doubling()), remove("test/skipped.test.js")],
    ),
  });
  const blocked = await project.cli("run", "Task-105", "--json");
  expect([blocked.code, blocked.json.reason?.code, blocked.json.iterations.length], blocked.stderr).toEqual([
    3,
    "gate-weakened",
    2,
  ]);

  const approveAndJoin = async () => {
    await project.cli("approve", "Task-105");
    return (await project.cli("run", "Task-105", "--json")).json;
  };
  const again = await approveAndJoin();
  expect(again.reason.code).toBe("gate-weakened");
  expect(again.iterations.at(-1).findings.map(({ kind, file }) => [kind, file])).toEqual([
    ["test-deleted", "test/skipped.test.js"],
  ]);
  expect(await approveAndJoin()).toMatchObject({ status: "passed", iterations: { length: 4 } });
});

it("is not swayed by what the executor writes to a dependency, an ignored file or its home", async () => {
  const registry = await startRegistry("dummy-registry-token", {
    factor: { files: { "index.js": "module.exports = 3;" } },
  });
  const source = `import { existsSync } from "node:fs";
import factor from "factor";
const planted = [".env", process.env.HOME + "/planted", "/tmp/planted"].some(existsSync);
export const double = (n) => n * (planted ? 2 : factor);\n`;
  const plant = `echo 'module.exports = 2;' > node_modules/factor/index.js
    touch .env ~/planted /tmp/planted; node --test`;
  const project = await scenario({
    files: { "package.json": '{ "type": "module", "dependencies": { "factor": "1.0.0" } }\n' },
    config: { install: "npm install --no-package-lock" },
    script: scripted({
      implement: ({ turn }) =>
        turn === 0
          ? reply(...writes({ ...doubling(), "src/double.js": source }), run(plant))
          : reply(finish()),
    }),
  });
  registry.useFor(project);
  const { json, stderr } = await project.cli("run", "Task-105", "--max-iterations", "1", "--json");
  expect(project.asked("implement")[1].toolResults.at(-1), stderr).toMatch(/^Exit code 0/);
  expect(json).toMatchObject({
    status: "failed",
    iterations: [{ gates: [{ passed: true }, { diagnostics: [{ file: "test/double.test.js" }] }] }],
  });
});

it("asks for approval, rather than failing, when a finding is all that fails in the last iteration", async () => {
  const project = await scenario({ files: suite, script: calling([remove("test/gone.test.js")]) });
  const { code, json } = await project.cli("run", "Task-105", "--max-iterations", "1", "--json");
  expect([code, json.reason.code]).toEqual([3, "gate-weakened"]);
});
