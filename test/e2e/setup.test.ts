import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scenario, runCli } from "../support/cli.ts";
import { cleanEnv, tempDir } from "../support/repo.ts";

function pathWith(...programs) {
  const folder = tempDir();
  for (const name of programs)
    symlinkSync(execFileSync("which", [name], { encoding: "utf8" }).trim(), join(folder, name));
  return folder;
}

const noKeys = { ANTHROPIC_API_KEY: "", GOOGLE_API_KEY: "", OPENAI_API_KEY: "" };

it.each([
  ["a misspelt config key", { config: { gatez: {} } }, [], /gatez[^]*gates/],
  ["an unknown task", {}, ["Task-150"], /no task "Task-150"[^]*Task-105/],
  ["no key", { env: noKeys }, [], /ANTHROPIC_API_KEY/],
  ["no gate", { config: null }, [], /gates/],
  ["a base that does not exist", { config: { base: "develop" } }, [], /"develop"/],
  ["an unknown workflow", {}, ["Task-105", "--workflow", "faeture"], /"faeture"[^]*feature/],
  ["a limit that is no number", {}, ["Task-105", "--max-cost", "lots"], /--max-cost/],
  ["a sentence without quotes", {}, ["fix", "the", "bug"], /in quotes/],
  ["a key in an input", {}, ["--workflow", "x", "--input", '"dummy-openai-key-0123456789"'], /holds a key/],
  ["a failing preflight command", { config: { preflight: ["echo not ready; false"] } }, [], /not ready/],
])("refuses %s with one message, before anything is spent", async (_, setup, args, message) => {
  const project = await scenario(setup);
  const { code, stderr, json } = await project.cli(
    "run",
    "--json",
    ...(args.length > 0 ? args : ["Task-105"]),
  );
  expect([code, project.models.requests]).toEqual([2, []]);
  expect(stderr).toMatch(message);
  expect(json.error.message).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

it("names a missing Redis and its fix, in `run` and in `doctor`", async () => {
  const { root, env } = await scenario();
  const without = { cwd: root, env: { ...env, PATH: pathWith("git", "sh") } };
  const [run, doctor] = await Promise.all(
    [
      ["run", "Task-105"],
      ["doctor", "--json"],
    ].map((args) => runCli(args, without)),
  );
  expect([run.code, doctor.code]).toEqual([2, 2]);
  expect(run.stderr).toContain("doctor --fix");
  expect(doctor.json.checks.find(({ name }) => name === "redis").ok).toBe(false);
});

it("says so outside a repository", async () => {
  const { code, stderr } = await runCli(["tasks"], { cwd: tempDir(), env: cleanEnv() });
  expect([code, stderr]).toEqual([2, expect.stringContaining("git repository")]);
});

it("lists the plan, and writes a config that `doctor` accepts and `init` will not replace", async () => {
  const scripts = { lint: "sh lint.sh", test: "node --test" };
  const project = await scenario({
    config: null,
    files: { "package.json": JSON.stringify({ type: "module", scripts }) },
  });
  expect((await project.cli("tasks", "--json")).json).toEqual([
    {
      id: "Task-105",
      title: "Double numbers",
      status: "todo",
      dependsOn: [],
      acceptanceCriteria: ["double(2) is 4"],
    },
  ]);
  expect((await project.cli("init")).stdout).toMatch(/lint +npm run lint/);
  expect((await project.cli("doctor", "--json")).json.checks.filter(({ ok }) => !ok)).toEqual([]);
  expect((await project.cli("init")).code).toBe(2);
});
