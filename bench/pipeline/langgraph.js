// The usual two-agent procedure: a fresh install for each task, gates in turn, and the architect on every failure.
import { ok } from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { jsonSchema, streamText } from "ai";
import { execa } from "execa";
import pLimit from "p-limit";

const [baseURL, concurrency, tasks] = process.argv.slice(2);
const model = createOpenAICompatible({ name: "scripted", baseURL })("scripted");
// Git locks the repository for each new worktree.
const inTurn = pLimit(1);

const tool = (...fields) => ({
  inputSchema: jsonSchema({
    type: "object",
    properties: Object.fromEntries(fields.map((field) => [field, {}])),
  }),
});

function ask({ id }, text, ...answerFields) {
  const tools = { finish: tool(...answerFields), write_file: tool("path", "content") };
  return streamText({ model, prompt: `${id}: ${text}`, tools }).toolCalls;
}

async function design(state) {
  const cwd = resolve("..", state.id);
  await inTurn(() => execa("git", ["worktree", "add", "-b", state.id, cwd]));
  await execa("npm", ["ci", "--prefer-offline"], { cwd });
  const [{ input }] = await ask(state, "Design it.", "confidence");
  return { cwd, adr: input };
}

async function implement(state) {
  const { cwd, adr, failure = "" } = state;
  for (const { toolName, input } of await ask(state, `${JSON.stringify(adr)}\n${failure}`, "summary")) {
    if (toolName === "write_file") await writeFile(join(cwd, input.path), input.content);
  }
  await execa("git", ["add", "."], { cwd });
  await execa("git", ["commit", "--message=Implement"], { cwd });
  return {};
}

/** Stopping at the first failure is the quickest way through. */
async function gate({ cwd }) {
  for (const script of ["lint", "build", "test"]) {
    const { failed, all } = await execa("npm", ["run", script], {
      cwd,
      reject: false,
      all: true,
      env: { NO_COLOR: "1" },
    });
    if (failed) return { failure: all };
  }
  return { failure: "" };
}

const State = Annotation.Root(
  Object.fromEntries(["id", "cwd", "adr", "failure", "triage", "approval"].map((key) => [key, Annotation()])),
);
const graph = new StateGraph(State)
  .addNode("design", design)
  .addNode("implement", implement)
  .addNode("gate", gate)
  .addNode("classify", async (state) => ({
    triage: (await ask(state, state.failure, "class", "advice"))[0].input,
  }))
  .addNode("review", async (state) => ({
    approval: (await ask(state, "Review it.", "approval"))[0].input.approval,
  }))
  .addEdge(START, "design")
  .addEdge("design", "implement")
  .addEdge("implement", "gate")
  .addConditionalEdges("gate", ({ failure }) => (failure ? "classify" : "review"))
  .addEdge("classify", "implement")
  .addEdge("review", END)
  .compile({ checkpointer: SqliteSaver.fromConnString(resolve("..", "checkpoints.db")) });

await pLimit(Number(concurrency)).map(JSON.parse(tasks), async ({ id }) => {
  ok((await graph.invoke({ id }, { configurable: { thread_id: id }, durability: "sync" })).approval);
});
