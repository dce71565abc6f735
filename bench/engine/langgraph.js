import { equal } from "node:assert/strict";
import { join } from "node:path";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import Database from "better-sqlite3";
import { report, work } from "./workload.js";

const database = new Database(join(process.argv[2], "checkpoints.db"));
// A write-ahead log is SQLite's fastest mode that syncs every commit.
database.pragma("journal_mode = WAL");
database.pragma("synchronous = FULL");
const pragma = (name) => database.pragma(name, { simple: true });

// Each checkpoint copies the whole state, so it holds only each step's latest output.
const State = Annotation.Root({
  plan: Annotation(),
  code: Annotation(),
  verdict: Annotation(),
  checks: Annotation(),
});

const graph = new StateGraph(State)
  .addNode("design", () => ({ plan: work() }))
  .addNode("implement", () => ({ code: work() }))
  .addNode("check", ({ checks }) => ({ verdict: work(), checks: checks + 1 }))
  .addEdge(START, "design")
  .addEdge("design", "implement")
  .addEdge("implement", "check")
  .addConditionalEdges("check", ({ checks }) => (checks < 2 ? "implement" : END))
  .compile({ checkpointer: new SqliteSaver(database) });

await report({
  async run(id) {
    const { checks } = await graph.invoke(
      { checks: 0 },
      { configurable: { thread_id: id }, durability: "sync" },
    );
    equal(checks, 2);
  },
  storedBytes: () => pragma("page_count") * pragma("page_size"),
});
