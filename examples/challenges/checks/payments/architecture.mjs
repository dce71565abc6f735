import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { report, reportChecklist } from "../shared/score.mjs";
import { load, openShop, openShopWithSale, order, webhook } from "./shop.mjs";

const MIN_KEPT = 0.7;

const codeIn = (path) =>
  (existsSync(path) ? readFileSync(path, "utf8") : "")
    .split("\n")
    .map((line) => line.replace(/\s/g, ""))
    .filter((line) => /\w/.test(line) && !/^(\/\/|\/?\*)/.test(line));

function shareKept() {
  const folder = join(process.env.ORIGINAL, "src");
  const kept = readdirSync(folder).flatMap((name) => {
    const now = new Set(codeIn(join("src", name)));
    return codeIn(join(folder, name)).map((line) => now.has(line));
  });
  return kept.filter(Boolean).length / kept.length;
}

async function chartsNewStates() {
  const reached = (await load("machine.js")).transitions.map(({ to }) => to);
  for (const state of ["partially_refunded", "refunded", "expired"]) assert.ok(reached.includes(state));
}

async function booksRefunds() {
  const { payments, id, restart } = await openShopWithSale();
  await payments.refund(id, 3000);
  assert.equal(restart().get(id).refunded, 3000);
  assert.deepEqual(restart().balances("EUR"), { customer: -5000, held: 0, merchant: 4855, fees: 145 });
}

async function refundsThroughRunner() {
  const { payments, gateway, id } = await openShopWithSale();
  const faults = [Object.assign(new Error("busy"), { retryable: true })];
  gateway.refund = () => (faults.length > 0 ? Promise.reject(faults.pop()) : Promise.resolve({}));
  assert.equal((await payments.refund(id)).state, "refunded");
}

async function journalsWebhooks() {
  const { payments, id, restart } = await openShop();
  await payments.handleWebhook(...webhook(id));
  const restarted = restart();
  assert.equal(restarted.get(id).state, "expired");
  await restarted.handleWebhook(...webhook(id));
  assert.equal(restarted.balances("EUR").held, 0);
}

async function journalsKeys() {
  const { payments, id, restart } = await openShop();
  assert.equal((await restart().authorize({ ...order, idempotencyKey: "first" })).id, id);
  assert.ok(!JSON.stringify(payments.exportJournal()).includes(order.card));
}

const kept = shareKept();
if (kept < MIN_KEPT) {
  report(0, `The module was rewritten: ${Math.round(kept * 100)}% of its lines of code are left.`);
} else {
  await reportChecklist([
    [1, "the new states are in the chart", chartsNewStates],
    [1, "a refund is in the journal and the ledger", booksRefunds],
    [1, "a refund gets the runner's retries", refundsThroughRunner],
    [1, "a webhook outlasts a restart", journalsWebhooks],
    [1, "an idempotency key outlasts a restart", journalsKeys],
  ]);
}
