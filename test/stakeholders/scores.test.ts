import { expect, it } from "vitest";
import { z } from "zod";
import { parametersOf, parseInput } from "../../src/agents/tools/tool.ts";
import { listChallenges, loadScenario } from "../../src/client/challenges/scenario.ts";
import { voiceFaults } from "../../src/client/challenges/voice.ts";
import { balancedScore } from "../../src/steps/committee/balance.ts";
import { decisionFields } from "../../src/steps/committee/decision.ts";

it.each([
  [[80, 80, 80, 80], { score: 90, mean: 80, balanceBonus: 10 }],
  [[100, 100, 100, 0], { score: 79.23, mean: 75, balanceBonus: 4.23 }],
  [[100, 0, 0, 0], { score: 25, mean: 25, balanceBonus: 0 }],
  [[0, 0], { score: 0, mean: 0, balanceBonus: 0 }],
])("balances %j", (scores, expected) => {
  expect(balancedScore(scores.map((score) => ({ score, weight: 1 })))).toEqual(expected);
});

it("weights the mean but not the bonus", () => {
  const scores = [
    { score: 90, weight: 3 },
    { score: 30, weight: 1 },
  ];
  expect(balancedScore(scores)).toEqual({ score: 80, mean: 75, balanceBonus: 5 });
});

it("takes a decision in other words, and says what shape a sentence should have had", async () => {
  const people = [
    { name: "Ada", role: "CFO", requirement: "Cheap." },
    { name: "Bo", role: "CTO", requirement: "Fast." },
  ];
  const schema = z.object(decisionFields(people));
  const options = ["5 ms for $900", "90 ms for $100"];
  const loose = {
    stakeholders: "ada vs CTO",
    summary: "Speed costs.",
    options,
    recommended: "The second.",
    whoGivesUpWhat: { Bo: "85 ms" },
  };
  const stakeholderNotes = { "Ada (CFO)": "It is cheap.", Bo: "It is slower." };

  expect(await parseInput(schema, { conflicts: [loose], stakeholderNotes })).toEqual({
    conflicts: [
      {
        between: ["Ada", "Bo"],
        description: "Speed costs.",
        options,
        recommendation: "The second.",
        concessions: "Bo: 85 ms",
      },
    ],
    stakeholderNotes: [
      { name: "Ada", note: "It is cheap." },
      { name: "Bo", note: "It is slower." },
    ],
  });
  await expect(parseInput(schema, { conflicts: ["They disagree."], stakeholderNotes })).rejects.toThrow(
    "{between: [names]",
  );
  await expect(
    parseInput(schema, { conflicts: [{ ...loose, between: ["Ada", "Cy"] }], stakeholderNotes }),
  ).rejects.toThrow('"Cy" is not a stakeholder');
  expect(JSON.stringify(parametersOf(schema))).not.toContain("pattern");
});

it("ships five challenges, whose messages pass the checks that drafts must", async () => {
  const names = (await listChallenges()).map(({ name }) => name);
  expect(names).toEqual(["committee-2", "committee-3", "committee-4", "conflict", "handoff"]);
  const scenarios = await Promise.all(names.map((name) => loadScenario(name, ".")));
  expect(scenarios.flatMap(({ stakeholders = [] }) => stakeholders.flatMap(voiceFaults))).toEqual([]);
});
