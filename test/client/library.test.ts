import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { done, step, workflow, z } from "greenbranch";
import { testbed } from "greenbranch/testing";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";

async function bed(options) {
  const made = await testbed(options);
  onTestFinished(made.close);
  /** Changes the working tree's config while the client stays open. */
  const configure = async (changes) => {
    const config = parse(await made.git("show", "HEAD:greenbranch.yaml"));
    writeFileSync(join(made.root, "greenbranch.yaml"), JSON.stringify({ ...config, ...changes }));
  };
  return { ...made, configure };
}

const oneStep = (name, only) =>
  workflow(name, { input: z.looseObject({}), steps: { only }, start: "only" }).at("only", {
    next: { ok: done },
  });
const idle = oneStep("idle", step({ run: () => ({ outcome: "ok", output: null }) }));

it("stores no secret, no huge input and no cap that would not hold", async () => {
  const key = 'a-dummy-key-with-a-"quote"';
  const { client, configure } = await bed({ workflows: [idle], env: { OPENAI_API_KEY: key } });
  await expect(client.start(idle, { deep: [{ key }] })).rejects.toThrow("holds a key");
  await expect(client.start(idle, { text: "x".repeat(1e6) })).rejects.toThrow("limit of 1 MB");
  for (const overrides of [{ maxCostUsd: NaN }, { maxCostUsd: Infinity }, { maxCost: 1 }] as any[]) {
    await expect(client.start(idle, {}, { overrides })).rejects.toThrow("maxCost");
    await expect(client.submit("Add a file", { overrides })).rejects.toThrow("maxCost");
  }
  expect((await client.overview()).runs).toEqual([]);

  await configure({ limits: { maxCostUsd: 2 } });
  expect((await client.result(await client.start(idle, {}))).budget.maxCostUsd).toBe(2);
});
