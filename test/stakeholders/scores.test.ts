import { expect, it } from "vitest";
import { listChallenges, loadScenario } from "../../src/client/challenges/scenario.ts";
import { voiceFaults } from "../../src/client/challenges/voice.ts";
import { balancedScore } from "../../src/steps/committee/balance.ts";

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

it("ships five challenges, whose messages pass the checks that drafts must", async () => {
  const names = (await listChallenges()).map(({ name }) => name);
  expect(names).toEqual(["committee-2", "committee-3", "committee-4", "conflict", "handoff"]);
  const scenarios = await Promise.all(names.map((name) => loadScenario(name, ".")));
  expect(scenarios.flatMap(({ stakeholders = [] }) => stakeholders.flatMap(voiceFaults))).toEqual([]);
});
