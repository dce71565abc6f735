import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";

const leaky = `\
import { done, step, workflow } from "greenbranch";
const call = step({ attempts: 1, run() { throw new Error("Refused " + process.env.OPENAI_API_KEY); } });
export const leaky = workflow("leaky", { input: { parse: (input) => input }, steps: { call }, start: "call" })
  .at("call", { next: { ok: done } });
`;

it("keeps a key out of the error of a step", async () => {
  const project = await scenario({ files: { "leaky.js": leaky }, config: { workflows: ["leaky.js"] } });
  const { code, json } = await project.start("run", "--workflow", "leaky", "--json").exited;
  expect([code, json.reason.message]).toEqual([1, '"call" failed: Refused [redacted]']);
});

it("blocks on an object that the repository has lost", async () => {
  const project = await scenario();
  const blob = project.git("rev-parse", "HEAD:src/add.js");
  rmSync(join(project.root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  const { code, json } = await project.cli("run", "Task-105", "--json");
  expect([code, json.reason]).toEqual([
    3,
    { code: "environment", message: expect.stringContaining("git fsck") },
  ]);
});
