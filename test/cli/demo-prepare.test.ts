import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { streamText, tool } from "ai";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import which from "which";
import { z } from "zod";
import { prepareDemo } from "../../src/cli/demo/prepare.ts";
import { scriptedReply } from "../../src/cli/demo/script.ts";
import { loadConfig } from "../../src/config/load.ts";
import { startScriptedModel } from "../../src/testing/model.ts";

async function prepare(env: NodeJS.ProcessEnv) {
  const said: string[] = [];
  const demo = await prepareDemo({ env, say: (message) => said.push(message) });
  onTestFinished(() => rm(dirname(demo.root), { recursive: true }));
  return { ...demo, said: said.join("\n") };
}

/** Talks to the scripted model until it finishes, and returns the calls that it made. */
async function converse(opening: string, finishField: string) {
  const server = await startScriptedModel(scriptedReply);
  onTestFinished(() => server.close());
  const model = createOpenAICompatible({ name: "demo", baseURL: server.baseUrl })("scripted");
  const fileTool = tool({ inputSchema: z.looseObject({ path: z.string() }), execute: () => "ok" });
  const finish = tool({ inputSchema: z.looseObject({ [finishField]: z.unknown() }) });
  const tools = { read_file: fileTool, write_file: fileTool, finish };

  const calls: { name: string; input: any }[] = [];
  for await (const part of streamText({ model, tools, prompt: opening, stopWhen: () => false, onError() {} })
    .fullStream) {
    if (part.type === "error") throw part.error;
    if (part.type === "tool-call") calls.push({ name: part.toolName, input: part.input });
  }
  return calls;
}

test("makes a clean repository with no access to the user's accounts, and leaves it behind", async () => {
  const accounts = {
    ANTHROPIC_API_KEY: "a",
    GEMINI_API_KEY: "g",
    GREENBRANCH_REDIS_URL: "redis://127.0.0.1:1",
  };
  const { root, env, said, close } = await prepare({
    PATH: process.env.PATH,
    GREENBRANCH_HOME: "/mine",
    ...accounts,
  });
  const git = async (...args: string[]) => (await execa("git", args, { cwd: root })).stdout;

  expect(env).toEqual({ PATH: process.env.PATH, GREENBRANCH_HOME: join(dirname(root), "home") });
  expect(said).toContain("scripted");
  expect(await git("status", "--porcelain", "--branch")).toBe("## main");
  expect((await git("ls-files")).split("\n")).toEqual(
    expect.arrayContaining([".gitignore", "package-lock.json"]),
  );

  await mkdir(env.GREENBRANCH_HOME!, { recursive: true });
  await close();
  expect(existsSync(env.GREENBRANCH_HOME!)).toBe(false);
  expect(await readFile(join(root, "PLAN.md"), "utf8")).toContain("Task-105");
});

test("turns the sandbox off, and says so, where there is none", async () => {
  const bin = await mkdtemp(join(tmpdir(), "gb-bin-"));
  onTestFinished(() => rm(bin, { recursive: true }));
  await symlink(await which("git"), join(bin, "git"));
  const { root, said, close } = await prepare({ PATH: bin });
  await close();

  expect(said).toContain("without the sandbox");
  expect((await loadConfig(root)).sandbox).toBe(false);
});

test("the script writes each iteration's files, reading those that it replaces", async () => {
  const steps = async (iteration: number) =>
    (await converse(`Task-105: WikiData SPARQL\nIteration ${iteration} of 5`, "summary")).map(
      ({ name, input }) => `${name} ${input.path ?? ""}`,
    );
  expect(await steps(1)).toEqual([
    "write_file src/wikidata.ts",
    "write_file test/wikidata.test.ts",
    "finish ",
  ]);
  expect(await steps(2)).toEqual(["read_file src/wikidata.ts", "write_file src/wikidata.ts", "finish "]);
});

test.each([
  ["confidence", { title: "Look up capital cities", complexity: "low" }],
  ["advice", { class: "tactical" }],
  ["approval", { approval: true }],
])("the script answers the step that finishes with %s", async (field, answer) => {
  const calls = await converse("# Task-106: Capital cities\nIt builds on Task-105.", field);
  expect(calls.at(-1)).toMatchObject({ name: "finish", input: answer });
});

test("the script says which tasks it knows", async () => {
  await expect(converse("Task-1: Something else", "confidence")).rejects.toThrow("covers only Task-105");
});
