import { onTestFinished } from "vitest";
import { z } from "zod";
import { converse } from "../../src/agents/converse.ts";
import { describeAgentFact, ModelCall } from "../../src/agents/facts.ts";
import { externalAgentOf } from "../../src/config/external.ts";
import { ownAccount } from "../../src/core/accounts.ts";
import { step } from "../../src/core/step.ts";
import { done, workflow } from "../../src/core/workflow.ts";
import { startEngine } from "../support/engine.ts";
import { startModels } from "../support/models.ts";
import { createRepo, workspaceFor, writeFiles } from "../support/repo.ts";

export const SECRET = "s3cret-value-0123456789";
export const claude = { provider: "anthropic", model: "claude-opus-5-5" };
export const gemini = { provider: "google", model: "gemini-3.8-flash" };
export const gpt = { provider: "openai", model: "gpt-6.2-sol" };
export const local = { provider: "openai-compatible", model: "qwen", price: { input: 0, output: 0 } };
export const command = (line, options = {}) => externalAgentOf({ command: line, ...options });

/** Answers the nth request with the nth answer, and later ones with the last. */
export function inOrder(...answers) {
  let asked = 0;
  return (request) => {
    const answer = answers[Math.min(asked++, answers.length - 1)];
    return typeof answer === "function" ? answer(request) : answer;
  };
}

/** A one-step workflow around `converse`, on a real engine and repository. A run's input is its agent. */
export async function setUp(script, { files = {}, home = {}, settings = {}, ...overrides } = {}) {
  const models = await startModels(script);
  onTestFinished(models.close);
  const repo = createRepo({ ".gitignore": ".env\n", "a.txt": "one\ntwo\n", ...files }, { env: models.env });
  writeFiles(repo.root, { ".env": `TOKEN=${SECRET}\n` });
  writeFiles(repo.env.HOME, home);
  const workspace = await workspaceFor(repo, settings);
  const start = repo.git("rev-parse", "HEAD");
  const waits = [];
  const work = step({
    queue: "agent",
    attempts: 1,
    async run(context) {
      const { input } = context;
      const result = await converse(context, {
        role: "executor",
        agent: {
          fallback: [],
          baseUrl: input.provider === local.provider ? `${models.url}/v1` : undefined,
          ...input,
        },
        env: repo.env,
        workspace,
        base: start,
        start,
        edits: true,
        output: z.object({ summary: z.string() }),
        prompt: async () => ({ system: "You write code.", user: "Task-1: Change a.txt" }),
        ...overrides,
        patience: { retryMs: 1, firstPauseMs: 5, ...overrides.patience },
      });
      if (result.kind === "wait") waits.push(result);
      return result.kind === "finished" ? { outcome: "ok", output: result } : result;
    },
  });
  const solo = workflow("solo", { input: z.any(), steps: { work }, start: "work" }).at("work", {
    next: { ok: done },
  });
  const engine = await startEngine([solo]);

  const settled = async (id) => {
    const state = await engine.settled(id);
    const facts = (await engine.events(id)).filter(({ type }) => type === "fact");
    return {
      id,
      status: state.ending?.status ?? "paused",
      reason: state.ending?.reason,
      output: state.outputs.work?.output,
      file: (path) => repo.git("show", `${state.outputs.work.tree}:${path}`),
      tree: state.outputs.work?.tree,
      account: ownAccount(state),
      facts,
      calls: facts.filter(({ name }) => name === ModelCall.factName).map(({ data }) => data),
      log: facts.flatMap((fact) => describeAgentFact(fact) ?? []),
    };
  };
  const begin = async (agent = claude, maxCostUsd = 10) =>
    (await engine.start(solo, agent, { maxCostUsd })).id;
  return {
    engine,
    repo,
    waits,
    requests: models.requests,
    begin,
    settled,
    runAs: async (agent, maxCostUsd) => settled(await begin(agent, maxCostUsd)),
    retry: async ({ id }, changes) => settled((await engine.retry(id, "test", changes)).id),
    resume: async ({ id }) => settled((await engine.resume(id, "test")).id),
  };
}
