import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { baselineOf } from "../../src/gates/baseline.ts";
import { blameInstall } from "../../src/gates/blame.ts";
import { Change } from "../../src/gates/change.ts";
import { describeBaseline } from "../../src/gates/report.ts";
import { tempDir } from "../support/repo.ts";
import { caseNamed, project, runOf, SHOP, testFile } from "./support.ts";

/** A project whose gate also runs a script on the machine, which a test can change. */
async function onMachine() {
  const folder = tempDir();
  const script = join(folder, "machine.sh");
  const setMachine = (text) => writeFileSync(script, text);
  setMachine("");
  const sandbox = { network: false, read: [folder], env: [] };
  return { setMachine, ...(await project(SHOP, { sandbox, gates: { test: `sh ${script}` } })) };
}

const DISK_FULL = "echo 'Error: ENOSPC: no space left on device, write'; exit 1";
const FAILS_ONCE = testFile(
  'test("races", () => { if (!existsSync("seen")) { writeFileSync("seen", ""); throw new Error("late"); } });',
  'import { existsSync, writeFileSync } from "node:fs";',
);

describe("the baseline", () => {
  test("runs once for five tasks, and again for other settings", async () => {
    const { context, commands } = await project(SHOP, { gates: { lint: "true" } });
    const baselines = await Promise.all(Array.from({ length: 5 }, () => baselineOf(context)));
    expect(baselines.map(({ status }) => status)).toEqual(Array(5).fill("green"));
    expect(commands).toEqual(["true"]);

    const gates = [{ name: "lint", command: "false", timeoutMs: 60_000 }];
    expect((await baselineOf({ ...context, settings: { ...context.settings, gates } })).status).toBe("red");
  });

  test("forgets an environment fault at once, and a red result on request", async () => {
    const { context, setMachine } = await onMachine();
    setMachine(DISK_FULL);
    const faulty = await baselineOf(context);
    expect(faulty.status).toBe("environment");
    expect(describeBaseline(faulty)).toContain("Free some disk space");

    setMachine("echo wrong; exit 1");
    expect((await baselineOf(context)).status).toBe("red");
    setMachine("");
    expect((await baselineOf(context)).status).toBe("red");
    expect((await baselineOf({ ...context, refresh: true })).status).toBe("green");
  });

  test("is an environment fault when the install fails", async () => {
    const { context } = await project(SHOP, {
      install: { command: "exit 3", manager: null, directory: "." },
    });
    expect(await baselineOf(context)).toMatchObject({ status: "environment", gates: [{ name: "install" }] });
  });

  test("gives up waiting for another task's run when it is cancelled", async () => {
    const { context, commands } = await project(SHOP, { gates: { lint: "sleep 60" } });
    const [first, second] = [new AbortController(), new AbortController()];
    const running = baselineOf({ ...context, signal: first.signal }).catch(() => "stopped");
    await expect.poll(() => commands.length, { timeout: 60_000 }).toBe(1);
    const waiting = baselineOf({ ...context, signal: second.signal });
    second.abort();
    await expect(waiting).rejects.toThrow(/abort/i);
    first.abort();
    expect(await running).toBe("stopped");
  });
});

describe("flaky failures", () => {
  test("pass on a rerun, unless the change explains them", async () => {
    const { context, verdictFor, commands } = await project({ ...SHOP, "test/race.test.js": FAILS_ONCE });
    expect(await baselineOf(context)).toMatchObject({ status: "green", gates: [{ flaky: true }] });

    const unrelated = await verdictFor({ "src/tax.js": "export const tax = 1;\n" });
    expect(unrelated).toMatchObject({
      passed: true,
      gates: [{ flaky: true, note: expect.stringContaining("races") }],
    });

    const broken = await verdictFor({ "src/math.js": "export const add = () => 0;\n" });
    expect(broken.passed).toBe(false);
    expect(commands).toHaveLength(1);
  });
});

describe("signs of the environment", () => {
  test("block when the machine has broken since the baseline", async () => {
    const { context, setMachine, verdictFor } = await onMachine();
    await baselineOf(context);
    for (const fault of [
      DISK_FULL,
      "no-such-program",
      "kill -9 $$",
      "echo the licence has expired; exit 1",
    ]) {
      setMachine(fault);
      expect((await verdictFor({ "b.txt": "b\n" })).class).toBe("environment");
    }
  });

  test.each([
    ["throws the words", 'test("a", () => { throw new Error("ENO" + "SPC: no space"); });'],
    ["prints a shell's words", 'console.log("sh: 1: ne" + "st: not found"); process.exit(127);'],
    ["is killed", 'process.kill(process.pid, "SIGKILL");'],
  ])("are the change's own when its test %s", async (_, body) => {
    const { verdictFor } = await project(SHOP);
    expect((await verdictFor({ "test/new.test.js": testFile(body) })).class).toBe("tactical");
  });

  test("are the change's own when it hangs, crashes or calls a program that is not there", async () => {
    const { verdictFor } = await project(
      { "main.sh": "" },
      { gates: { test: "sh main.sh" }, timeoutMs: 2000 },
    );
    for (const script of ["sleep 60", "kill -9 $$", "no-such-program", DISK_FULL]) {
      expect(await verdictFor({ "main.sh": script })).toMatchObject({ class: "tactical", unclear: false });
    }
  });

  test.each([
    [{ "tiny-money-helper": "1" }, "environment"],
    [{}, "tactical"],
  ])("a package that is not found, with the dependencies %j, is %s", async (dependencies, expected) => {
    const files = { "package.json": JSON.stringify({ dependencies }) };
    const { verdictFor } = await project(files, { gates: { build: "! cat errors.txt 2>/dev/null" } });
    const verdict = await verdictFor({ "errors.txt": caseNamed("tsc5-unknown-package").output });
    expect(verdict.class).toBe(expected);
  });

  test.each([
    ["npm error code E404\nnpm error 404 Not Found", "package.json", "tactical"],
    [
      "npm error code EUSAGE\nnpm error `npm ci` can only install packages when in sync",
      "package.json",
      "tactical",
    ],
    ["npm error code ENOTFOUND\nnpm error network request failed", "package.json", "environment"],
    ["npm error code E503", "package.json", "environment"],
    ["gyp ERR! build error", "src/a.js", "environment"],
    ["src/a.ts(1,1): error TS2322: Wrong type.", "src/a.ts", "tactical"],
  ])("an install that says %j after a change to %s is %s", (output, path, expected) => {
    const change = new Change([
      { status: "modified", path, oldPath: path, binary: false, added: [], removed: [] },
    ]);
    expect(blameInstall(change, runOf(output)).class).toBe(expected);
  });
});
