import { expect, it } from "vitest";
import { describeCost } from "../../src/client/money.ts";
import { addUsage, noUsage, usageOf } from "../../src/client/tally.ts";

const reported = { costUsd: 0.41 };
const cut = { costUsd: 0.7, estimated: true };
const unpriced = { costUsd: 0, unpriced: true };

it.each([
  [[reported, reported], "$0.82"],
  [[cut], "up to $0.70 unreported"],
  [[cut, reported, cut], "$0.41 + up to $1.40 unreported"],
  [[unpriced], "cost unknown"],
  [[reported, unpriced], "$0.41 + an unknown cost"],
])("describes the calls %j as %s", (calls, text) => {
  expect(describeCost(calls.map(usageOf).reduce(addUsage, noUsage))).toBe(text);
});
