import assert from "node:assert/strict";
import { test } from "node:test";
import { createQuotes } from "../src/quotes.js";

await test("adds our margin to the carrier's price", async () => {
  const carrier = { rate: async () => 1000, changedSince: async () => [] };
  const quotes = createQuotes({ carrier, now: () => 0 });
  assert.deepEqual(await quotes.quote("route-1"), { route: "route-1", cents: 1200 });
});
