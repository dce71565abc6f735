import { connect, SetupError } from "greenbranch";
import { expect, it, onTestFinished } from "vitest";
import { scenario } from "../support/cli.ts";
import { finish, reply } from "../support/models.ts";
import { writeFiles } from "../support/repo.ts";

const greet = `\
import { existsSync } from "node:fs";
import { block, done, step, type StepContext, workflow } from "greenbranch";
import { z } from "zod";
import { greeting } from "./words";

const say = step({
  run: ({ input }: StepContext<{ name: string }>) =>
    existsSync(input.name + ".away") ? block("away", "Not in.") : { outcome: "ok", output: greeting + input.name },
});
export default workflow("greet", { input: z.object({ name: z.string() }), steps: { say }, start: "say" })
  .at("say", { next: { ok: done } });
`;

const ask = `\
import { agent, done, workflow, z } from "greenbranch";
const ask = agent("poet", { prompt: () => "Rhyme.", output: z.object({ line: z.string() }) });
export const all = [workflow("ask", { input: z.object({}), steps: { ask }, start: "ask" }).at("ask", { next: { ok: done } })];
`;

/** No gates, no package.json and nothing installed. */
const bare = (config, files = {}, rest = {}) =>
  scenario({
    config: null,
    files: {
      "package.json": null,
      "greenbranch.yaml": JSON.stringify(config),
      "flows/greet.ts": greet,
      "flows/words.ts": 'export const greeting: string = "Hello, ";\n',
      ...files,
    },
    ...rest,
  });

async function loadFault({ root, env }) {
  const fault = await connect({ cwd: root, env }).then(
    (client) => client.close(),
    (error) => error,
  );
  expect(fault).toBeInstanceOf(SetupError);
  return fault.message;
}

const noKeys = { ANTHROPIC_API_KEY: "", GOOGLE_API_KEY: "", OPENAI_API_KEY: "" };

it("runs a TypeScript module on JSON with no key, joins, retries and restarts its run, and exports it", async () => {
  const project = await bare(
    { workflows: ["flows/greet.ts"] },
    { "in.json": '\uFEFF{ "name": "Ada" }\r\n', "Ada.away": "" },
    { env: noKeys },
  );
  const run = (...args: string[]) => project.start("run", "--workflow", "greet", "--json", ...args).exited;

  const first = await run("--input", '{"name":"Ada"}');
  expect([first.code, first.json], first.stderr).toMatchObject([3, { reason: { code: "away" } }]);
  const { runId } = first.json;
  writeFiles(project.root, { "Ada.away": null });
  expect((await run("--input", "@in.json")).json).toMatchObject({ runId, status: "blocked" });
  const retried = await project.start("run", runId, "--retry").exited;
  expect([retried.code, retried.stdout]).toEqual([0, expect.stringContaining("Hello, Ada")]);
  const fresh = await run("--input", "@in.json", "--fresh");
  expect([fresh.json.status, fresh.json.runId === runId]).toEqual(["passed", false]);

  expect((await project.cli("status", runId)).stdout).toMatch(
    /1 stage: 1 completed, 0 failed\n +say +completed/,
  );
  const exported = JSON.parse((await project.cli("export", runId)).stdout);
  expect(exported).toMatchObject({
    formatVersion: 1,
    input: { name: "Ada" },
    stages: { say: { output: "Hello, Ada" } },
  });
  expect(exported.events.map(({ seq }) => seq)).toEqual(exported.events.map((_, index) => index + 1));
});

it("gives plain JavaScript the running copy, even beside an installed one, and needs only its own agent's key", async () => {
  const project = await bare(
    { workflows: ["ask.mjs"], agents: { poet: "anthropic/claude-opus-5-5" } },
    { "ask.mjs": ask, "node_modules/greenbranch/index.js": 'throw new Error("The other copy.");' },
    {
      script: () => reply(finish({ line: "Roses are red." })),
      env: { GOOGLE_API_KEY: "", OPENAI_API_KEY: "" },
    },
  );
  const { json, stderr } = await project.start("run", "--workflow", "ask", "--max-cost", "2", "--json")
    .exited;
  expect(json, stderr).toMatchObject({
    output: { line: "Roses are red." },
    usage: { modelCalls: 1 },
    budget: { maxCostUsd: 2 },
  });
});

it("exits with 2 and names the cause of a wrong input or a module that does not load, and starts nothing", async () => {
  const project = await bare({ workflows: ["flows/greet.ts", "other.ts"] }, { "other.ts": ask });
  // The open client keeps one Redis up for the commands.
  const client = await connect({ cwd: project.root, env: project.env });
  onTestFinished(() => client.close());
  for (const [input, cause] of [
    ["{name}", "--input cannot be read as JSON"],
    ["@gone.json", "gone.json cannot be read"],
  ]) {
    const { code, stderr } = await project.cli("run", "--workflow", "greet", "--input", input);
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
  await expect(client.start("greet", { name: 1 })).rejects.toThrow(
    /"greet":\n +input.name: .*expected string/,
  );
  await expect(client.submit("Task-105", { workflow: "greet" })).rejects.toThrow("takes no task");
  await expect(client.start("feature", {})).rejects.toThrow("works on a task");
  await expect(client.start("ask", {})).rejects.toThrow('No agent is named "poet"');

  const broken = (source: string | null) => {
    writeFiles(project.root, { "other.ts": source });
    return loadFault(project);
  };
  expect(await broken(null)).toMatch(/^other.ts, named under "workflows".*no such file/);
  expect(await broken("\nconst = 1;")).toMatch(/other.ts:2/);
  expect(await broken("export const x = 1;")).toContain("exports no workflow");
  expect(await broken(ask.replace('"ask", { input', '"feature", { input'))).toContain(
    'Two workflows are named "feature"',
  );
  expect(await broken(ask.replace(/\.at\(.*\)\]/, "]"))).toContain("needs an .at(...) for: ask");
  expect((await client.overview()).runs).toEqual([]);
});

it("loads a YAML sequence beside the modules", async () => {
  const project = await bare(
    { workflows: ["chain.yaml"] },
    { "chain.yaml": "name: chain\nagents:\n  - { agent: a, requires: [spec.md], creates: [b.md] }\n" },
  );
  expect(await loadFault(project)).toMatch(/chain.yaml[^]*spec.md/);
});
