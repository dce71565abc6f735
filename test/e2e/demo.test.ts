import { expect, it } from "vitest";
import { startCli } from "../support/cli.ts";
import { cleanEnv, tempDir } from "../support/repo.ts";

it("the demo passes real ESLint, tsc and Vitest after a tactical and a trivial repair", async () => {
  const folder = tempDir();
  const { code, json, stderr } = await startCli(["demo", "--json"], {
    cwd: folder,
    env: cleanEnv({ TMPDIR: folder }),
  }).exited;
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/scripted[^]*\(tactical\): test[^]*\(trivial\): lint[^]*fixer changed files/);
  expect(json.iterations.at(-1).gates.map(({ name }) => name)).toEqual(["lint", "build", "test"]);
  expect(json.coverage.changedLines).toBeGreaterThanOrEqual(80);
});
