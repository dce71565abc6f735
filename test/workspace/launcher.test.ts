import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { Launcher } from "../../src/workspace/launcher.ts";
import { runTool } from "../../src/workspace/tools.ts";
import { until } from "../support/cli.ts";
import { processesIn } from "../support/processes.ts";
import { tempDir } from "../support/repo.ts";

const env = { PATH: "/usr/bin:/bin" };
const script = (text: string, ...args: string[]) => ({
  argv: ["sh", "-c", text, "sh", ...args],
  cwd: "/",
  env,
});

// On macOS and Fedora, /bin/sh is bash.
describe.each(["sh", "bash"])("in %s", (name) => {
  /** `broken` names a utility that fails, as it does when the shell cannot fork. */
  async function start(broken?: string) {
    const folder = tempDir();
    const program = join(folder, "start");
    symlinkSync(await which(name), join(folder, "sh"));
    writeFileSync(program, `#!/bin/sh\nPATH=${folder}:$PATH exec sh\n`, { mode: 0o755 });
    if (broken) symlinkSync(await which("false"), join(folder, broken));
    const launcher = await Launcher.start(program);
    onTestFinished(() => launcher.end());
    return launcher;
  }

  test("arguments, variables, input and output arrive unchanged", async () => {
    const launcher = await start();
    const syntax = fc.constantFrom(
      ..."'\"\\$`(){};&|<>*?~#!%=- \t\r\n\u0081\u0088".split(""),
      "$(exit)",
      "--",
    );
    const character = fc.string({ unit: "binary", minLength: 1, maxLength: 1 }).filter((one) => one !== "\0");
    const text = fc.string({ unit: fc.oneof(syntax, character) });
    const property = fc.asyncProperty(
      fc.array(text, { maxLength: 4 }),
      text,
      fc.uint8Array(),
      fc.nat(125),
      async (args, value, input, code) => {
        const call = script(`printf '%s\\0' "$VALUE" "$@"; cat; printf '<1 no> ' >&2; exit ${code}`, ...args);
        expect(
          await launcher.run({ ...call, env: { ...env, VALUE: value }, input: Buffer.from(input) }),
        ).toEqual({
          exitCode: code,
          bytes: Buffer.concat([Buffer.from(`${[value, ...args].join("\0")}\0`), input]),
          stderr: "<1 no> ",
        });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test.each(["head", "cat"])(
    "input that %s has not passed on makes an error of a success",
    async (utility) => {
      const launcher = await start(utility);
      await expect(launcher.run({ ...script("true"), input: "text" })).rejects.toThrow(
        "could not be run in full",
      );
    },
  );

  test("one call leaves the next neither its unread input, its variables nor its folder", async () => {
    const launcher = await start();
    const cwd = join(tempDir(), "-it's $HERE\n");
    mkdirSync(cwd);
    const odd = { ...env, LEFT: "over", UID: "1", SHELLOPTS: "errexit", "not-a-name": "1" };
    const first = await launcher.run({
      ...script("pwd; exit 3"),
      cwd,
      env: odd,
      input: "line\n".repeat(1e6),
    });
    expect([first.exitCode, first.bytes.toString(), first.stderr]).toEqual([3, `${cwd}\n`, ""]);

    const input = Buffer.alloc(3e6, "\0\xff\n", "latin1");
    const second = await launcher.run({ ...script('printf %s "$LEFT$(pwd)"; cat'), input });
    expect(second.bytes.equals(Buffer.concat([Buffer.from("/"), input]))).toBe(true);
  });
});

test("a tool that cannot start is an error, and not an answer", async () => {
  const missing = join(tempDir(), "missing");
  await expect(runTool({ argv: [missing], cwd: "/", env })).rejects.toMatchObject({ code: "ENOENT" });
  await expect(runTool({ ...script("true"), cwd: missing })).rejects.toMatchObject({ code: "ENOENT" });
  await expect(runTool(script("true", "a\0b"))).rejects.toThrow("NUL");
});

test("a deadline ends a tool and its children", async () => {
  const cwd = tempDir();
  await expect(runTool({ ...script("sleep 600 & wait"), cwd }, 100)).rejects.toThrow(
    "before it had finished",
  );
  await until(() => expect(processesIn(cwd)).toEqual([]));
});

test("an idle launcher that is killed is replaced", async () => {
  const shellOf = async () => Number((await runTool(script("echo $PPID"))).bytes);
  const first = await shellOf();
  expect(await shellOf()).toBe(first);
  process.kill(first, "SIGKILL");
  await until(() => expect(existsSync(`/proc/${first}`)).toBe(false));
  expect(await shellOf()).not.toBe(first);
});

test("a program waits for its tool, then ends, and its launcher with it", async () => {
  const tools = new URL("../../dist/src/workspace/tools.js", import.meta.url).href;
  const call = JSON.stringify(script("sleep 0.1; echo $PPID"));
  const code = `import { runTool } from "${tools}"; process.stdout.write((await runTool(${call})).bytes);`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", code], { env });
  const [[launcher], [exitCode]] = await Promise.all([once(child.stdout, "data"), once(child, "exit")]);
  expect([exitCode, Number(launcher) > 1]).toEqual([0, true]);
  await until(() => expect(processesIn("/").map(({ pid }) => pid)).not.toContain(Number(launcher)));
});
