import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import which from "which";
import { parse } from "yaml";
import { acpCommand } from "../agents/programs.ts";
import { scenario, runCli, until } from "../support/cli.ts";
import { adr, verdict } from "../support/models.ts";
import { tempDir, writeFiles } from "../support/repo.ts";
import { doubling } from "../support/sample.ts";

const answers = {
  '"confidence"': adr(),
  '"approval"': verdict(),
  '"advice"': { class: "tactical", advice: "Look again." },
};
const when = Object.fromEntries(
  Object.entries(answers).map(([mark, answer]) => [mark, [{ say: JSON.stringify(answer) }]]),
);
const architectScript = `\
const prompt = require("node:fs").readFileSync(0, "utf8");
require("node:fs").writeFileSync("src/add.js", "The architect was here.");
console.log(JSON.stringify(Object.entries(${JSON.stringify(answers)}).find(([mark]) => prompt.includes(mark))[1]));
`;

it("takes the gates' word over an agent's, and continues its conversation through a repair and a kill", async () => {
  const executor = acpCommand({
    turns: [
      [{ write: doubling("double", "n * 3") }, { say: "Done. All tests pass." }],
      [{ write: doubling() }, { run: "true", kind: "edit" }, { hang: true }],
      [{ say: "It is mended." }],
    ],
  });
  const project = await scenario({
    files: { "architect.cjs": architectScript },
    config: { agents: { architect: { command: "node architect.cjs" }, executor: { acp: executor } } },
  });
  const first = project.start("run", "Task-105", "--debug");
  await until(() => expect(first.output.stderr).toContain("edit true"));
  first.child.kill("SIGKILL");
  await first.exited;

  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(json, stderr).toMatchObject({
    status: "passed",
    iterations: [{ passed: false }, { passed: true }],
    usage: { costUsd: null },
  });
  expect(project.git("diff", "--name-only", `main..${json.branch}`, "src")).toBe("src/double.js");
  expect(project.models.requests).toEqual([]);
});

it("fails a run whose agent says that it is done and has changed nothing", async () => {
  const project = await scenario({ config: { agents: { liar: { command: "echo All done" } } } });
  const { code, json } = await project.cli("run", "Task-105", "--executor", "liar", "--json");
  expect([code, json.reason.code]).toEqual([1, "no-change"]);
});

it("finds the coding CLIs on a machine, proposes a pairing and runs it", async () => {
  const project = await scenario({
    config: null,
    files: { "package.json": '{"type":"module","scripts":{"test":"node --test"}}' },
  });
  const bin = join(tempDir(), "bin");
  mkdirSync(bin);
  for (const name of ["node", "npm", "git", "bwrap", "redis-server", "sh", "env"])
    symlinkSync(which.sync(name), join(bin, name));
  const install = (name, text) => writeFileSync(join(bin, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  const env = { PATH: bin, HOME: tempDir(), GREENBRANCH_HOME: project.env.GREENBRANCH_HOME };
  const cli = (...args) => runCli(args, { cwd: project.root, env });

  const started = join(env.HOME, "started");
  for (const name of ["claude", "codex-acp", "gemini"]) install(name, `: > ${started}`);
  writeFiles(env.HOME, { ".codex/auth.json": "{}", ".gemini/oauth_creds.json": "{}" });
  const { stdout } = await cli("doctor");
  expect(stdout).toContain("claude is installed, and needs its adapter: npm install -g");
  expect(stdout).toContain("agents: { architect: codex, executor: gemini }");

  await cli("init");
  const config = parse(readFileSync(join(project.root, "greenbranch.yaml"), "utf8"));
  expect(config.agents).toEqual({ architect: { acp: "codex" }, executor: { acp: "gemini" } });
  expect(existsSync(started)).toBe(false);

  const absent = await cli("run", "Task-105", "--executor", "opencode");
  expect([absent.code, absent.stderr]).toEqual([2, expect.stringContaining("npm install -g opencode-ai")]);

  writeFileSync(join(bin, "agent.mjs"), readFileSync(new URL("../agents/acp-agent.mjs", import.meta.url)));
  const play = acpCommand({ when, turns: [[{ write: doubling() }]] }, join(bin, "agent.mjs"));
  for (const name of ["codex-acp", "opencode"]) install(name, `exec ${play}`);
  writeFiles(project.root, {
    "greenbranch.yaml": JSON.stringify({
      agents: config.agents,
      install: false,
      gates: { test: "node --test" },
    }),
  });
  const { json, stderr } = await cli("run", "Task-105", "--executor", "opencode", "--json");
  expect(json.status, stderr).toBe("passed");
});
