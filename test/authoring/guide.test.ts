import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { beforeAll, expect, it } from "vitest";
import { createRepo, tempDir, type TestRepo } from "../support/repo.ts";

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const read = (path: string) => readFileSync(join(checkout, path), "utf8");

/** Each TypeScript example opens with the name of its file. */
const examples = Object.fromEntries(
  [...read("docs/workflows.md").matchAll(/^```ts\n(.*)\n([^]*?)^```/gm)].map(([, name, code]) => [
    name.slice(3),
    code,
  ]),
);

const compilerOptions = {
  module: "nodenext",
  target: "es2026",
  types: ["node"],
  strict: true,
  declaration: true,
  skipLibCheck: true,
  rewriteRelativeImportExtensions: true,
  outDir: "out",
};

let project: TestRepo;
let compiled;
const run = (command: string, ...args: string[]) =>
  execa(command, args, { cwd: project.root, env: project.env, extendEnv: false, reject: false });

/** As `npm install` would leave it, but with the declared dependencies linked rather than downloaded. */
async function installPacked(root: string) {
  const folder = tempDir();
  const packed = await execa("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", folder], {
    cwd: checkout,
  });
  const [{ filename }] = JSON.parse(packed.stdout.slice(packed.stdout.indexOf("[")));
  const target = join(root, "node_modules/greenbranch");
  mkdirSync(target, { recursive: true });
  await execa("tar", ["-xzf", join(folder, filename), "--strip-components=1", "-C", target]);
  for (const name of [...Object.keys(JSON.parse(read("package.json")).dependencies), "@types/node"]) {
    const link = join(root, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(checkout, "node_modules", name), link);
  }
}

beforeAll(async () => {
  const flows = Object.keys(examples).filter((name) => name.startsWith("flows/"));
  project = createRepo(
    {
      ...examples,
      "mistakes.ts": read("test/authoring/mistakes.ts"),
      ".gitignore": "node_modules\nout\n",
      "package.json": '{ "type": "module" }',
      "tsconfig.json": JSON.stringify({ compilerOptions }),
      "greenbranch.yaml": `workflows: [${flows.join(", ")}]\n`,
    },
    { env: { GREENBRANCH_HOME: tempDir() } },
  );
  await installPacked(project.root);
  compiled = await run(join(checkout, "node_modules/.bin/tsc"));
});

it("type-checks the guide's examples, and none of the mistakes, in a project that has the packed package", () => {
  expect([compiled.stdout, compiled.exitCode]).toEqual(["", 0]);
});

it("passes the guide's tests under node:test", async () => {
  const { stdout } = await run(process.execPath, "--test", "--test-reporter=tap", "out/flows.test.js");
  expect(stdout).toMatch(/^# pass 3\n# fail 0$/m);
});

it("hosts a worker in the user's own program, which then ends by itself", async () => {
  const { stdout, stderr, exitCode } = await run(process.execPath, "out/app.js");
  expect([stdout, stderr.split("\n").at(-1), exitCode], stderr).toEqual(["[ 'Hello, Ada' ]", "passed", 0]);
});

it("runs a workflow from its source, with the packed executable", async () => {
  const executable = "node_modules/greenbranch/dist/bin/greenbranch.js";
  const args = ["run", "--workflow", "survey", "--input", '{"readings":[3,null,7]}', "--json"];
  const { stdout, stderr } = await run(process.execPath, executable, ...args);
  expect(JSON.parse(stdout), stderr).toMatchObject({
    status: "passed",
    output: { data: { highest: 7, dropped: 1 } },
  });
});
