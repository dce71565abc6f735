import { setTimeout as sleep } from "node:timers/promises";
import { adr, finish, reply, startModels, verdict, write } from "../../test/support/models.ts";

/** How each planted fault shows in a gate's output. */
const symptoms = { lint: /prefer-const/, test: /expected \d+ to be/ };

function files(name, faults) {
  const source = `export function ${name}(values: number[]): number {
  ${faults.has("lint") ? "let" : "const"} start = ${faults.has("test") ? 1 : 0};
  return values.reduce((sum, value) => sum + value, start);
}
`;
  const test = `import { expect, test } from "vitest";
import { ${name} } from "../src/${name}.ts";

test("adds up", () => {
  expect(${name}([1, 2, 3])).toBe(6);
});
`;
  return [write(`src/${name}.ts`, source), write(`test/${name}.test.ts`, test)];
}

/**
 * The same model for every contestant. It answers each step in one call, after that step's delay.
 * Its first attempt at a task has the task's faults, and each repair mends those that its prompt shows.
 */
export async function startModel(tasks, delaysMs) {
  const remaining = new Map(tasks.map(({ id, faults }) => [id, new Set(faults)]));
  const attempted = new Set();
  const figures = { repairCalls: 0, modelMs: 0 };

  function answer({ step, prompt }) {
    const { id, name } = tasks.find((task) => prompt.startsWith(`${task.id}:`));
    if (step === "design") return reply(finish(adr()));
    if (step === "review") return reply(finish(verdict()));
    if (step === "triage" || attempted.has(id)) figures.repairCalls++;
    if (step === "triage") return reply(finish({ class: "tactical", advice: "Mend what the gate reports." }));
    attempted.add(id);
    for (const [fault, symptom] of Object.entries(symptoms))
      if (symptom.test(prompt)) remaining.get(id).delete(fault);
    return reply(...files(name, remaining.get(id)), finish());
  }

  const server = await startModels(async (request) => {
    figures.modelMs += delaysMs[request.step];
    return sleep(delaysMs[request.step], answer(request));
  });
  return { baseUrl: `${server.url}/v1`, figures, close: server.close };
}
