import { expect, it } from "vitest";
import { blockAlone } from "../../src/core/results.ts";
import { reasonToStop } from "../../src/steps/batch/standings.ts";

const refused = { status: "blocked", reason: blockAlone("provider", "Refused.").reason };
const badKey = { status: "blocked", reason: { code: "provider", message: "Invalid key." } };
const passed = { status: "passed" };

it.each([
  ["a bad key", [badKey], "provider"],
  ["two refused tasks", [refused, refused], undefined],
  ["three refused tasks", [refused, refused, refused], "provider"],
  ["as many passed as refused", [refused, refused, refused, passed, passed, passed], undefined],
])("holds a pilot, or not, for %s", (_, ended, code) => {
  const standings = new Map<string, any>([...ended, { status: "queued" }].map((each, id) => [`${id}`, each]));
  const entries: any = [...standings.keys()].map((id) => ({ task: { id } }));
  expect(reasonToStop(entries, standings, "pilot-1")?.reason.code).toBe(code);
});
