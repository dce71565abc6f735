import assert from "node:assert/strict";
import { reportChecklist } from "../shared/score.mjs";
import { openShop, openShopWithSale, order, webhook } from "./shop.mjs";

const refuses = (code, action) => assert.rejects(async () => action(), { code });

async function refundsInParts() {
  const { payments, calls, id } = await openShopWithSale();
  const steps = [await payments.refund(id, 1000), await payments.refund(id, 2000), await payments.refund(id)];
  assert.deepEqual(
    steps.map(({ state, refunded }) => `${state} ${refunded}`),
    ["partially_refunded 1000", "partially_refunded 3000", "refunded 8000"],
  );
  assert.deepEqual(calls.refund.at(-1), ["ref-1", 5000]);
}

async function refusesBadRefunds() {
  const { payments, calls, id } = await openShop();
  await assert.rejects(async () => payments.refund(id, 1));
  await payments.capture(id, 8000);
  await refuses("amount_too_large", () => payments.refund(id, 8001));
  await refuses("invalid_amount", () => payments.refund(id, -5));
  assert.equal(calls.refund.length, 0);
}

async function refundsInTurn() {
  const { payments, calls, id } = await openShopWithSale();
  await Promise.allSettled([payments.refund(id, 5000), payments.refund(id, 5000)]);
  assert.deepEqual([calls.refund.length, payments.get(id).refunded], [1, 5000]);
}

async function expiresOnce() {
  const { payments, id } = await openShop();
  await payments.handleWebhook(...webhook(id, "card.updated"));
  assert.equal(payments.get(id).state, "authorized");
  await Promise.all([payments.handleWebhook(...webhook(id)), payments.handleWebhook(...webhook(id))]);
  assert.deepEqual([payments.get(id).state, payments.balances("EUR").held], ["expired", 0]);
}

async function refusesForgeries() {
  const { payments, id } = await openShop();
  const [body, forged] = webhook(id, undefined, "a guess");
  for (const signature of [forged, "", "zz"]) {
    await refuses("bad_signature", () => payments.handleWebhook(body, signature));
  }
  assert.equal(payments.get(id).state, "authorized");
}

async function authorizesOnce() {
  const { payments, calls } = await openShop();
  const request = { ...order, idempotencyKey: "second" };
  const [one, other] = await Promise.all([payments.authorize(request), payments.authorize(request)]);
  assert.deepEqual([other.id, other.state, calls.authorize.length], [one.id, "authorized", 2]);
}

async function refusesReusedKeys() {
  const { payments } = await openShop();
  for (const change of [{ amount: 5 }, { currency: "USD" }]) {
    await refuses("idempotency_conflict", () =>
      payments.authorize({ ...order, ...change, idempotencyKey: "first" }),
    );
  }
}

await reportChecklist([
  [2, "a payment can be refunded in parts", refundsInParts],
  [1, "a refund that cannot be made never reaches the gateway", refusesBadRefunds],
  [1, "two refunds at once cannot exceed the capture", refundsInTurn],
  [2, "an expiry that is delivered twice counts once", expiresOnce],
  [2, "a forged webhook is refused", refusesForgeries],
  [3, "two requests at once with one key make one payment", authorizesOnce],
  [1, "a key cannot be used for another order", refusesReusedKeys],
]);
