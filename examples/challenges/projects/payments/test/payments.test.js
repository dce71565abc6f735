import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { createPayments } from "../src/payments.js";

const order = { amount: 10_000, currency: "EUR", card: "tok_visa" };
const empty = { customer: 0, held: 0, merchant: 0, fees: 0 };

function setUp(authorize = async () => ({ approved: true, reference: "ref-1" })) {
  const gateway = { authorize: mock.fn(authorize), capture: mock.fn(), void: mock.fn() };
  return { gateway, payments: createPayments({ gateway }) };
}

async function authorized(request = order) {
  const { gateway, payments } = setUp();
  return { gateway, payments, id: (await payments.authorize(request)).id };
}

await test("an approval holds the money", async () => {
  const { payments, id } = await authorized();
  assert.equal(payments.get(id).state, "authorized");
  assert.deepEqual(payments.balances("EUR"), { ...empty, customer: -10_000, held: 10_000 });
});

await test("a decline keeps its reason and moves nothing", async () => {
  const { payments } = setUp(async () => ({ approved: false, reason: "no funds" }));
  const { state, reason } = await payments.authorize(order);
  assert.deepEqual([state, reason, payments.balances("EUR")], ["declined", "no funds", empty]);
});

await test("a bad amount or currency opens no payment", async () => {
  const { payments } = setUp();
  await assert.rejects(payments.authorize({ ...order, amount: 9.99 }), { code: "invalid_amount" });
  await assert.rejects(payments.authorize({ ...order, currency: "XXX" }), { code: "invalid_currency" });
  assert.deepEqual(payments.list(), []);
});

await test("a retryable fault is tried three times", async () => {
  const { gateway, payments } = setUp(() => Promise.reject(Object.assign(new Error(), { retryable: true })));
  assert.equal((await payments.authorize(order)).state, "failed");
  assert.equal(gateway.authorize.mock.callCount(), 3);
});

await test("any other fault is tried once", async () => {
  const { gateway, payments } = setUp(() => Promise.reject(new Error("timeout")));
  assert.equal((await payments.authorize(order)).reason, "timeout");
  assert.equal(gateway.authorize.mock.callCount(), 1);
});

await test("a capture pays the merchant, less our fee", async () => {
  const { payments, id } = await authorized();
  assert.equal((await payments.capture(id)).state, "captured");
  assert.deepEqual(payments.balances("EUR"), { customer: -10_000, held: 0, merchant: 9825, fees: 175 });
});

await test("a partial capture releases the rest", async () => {
  const { payments, id } = await authorized();
  await payments.capture(id, 4000);
  assert.deepEqual(payments.balances("EUR"), { customer: -4000, held: 0, merchant: 3915, fees: 85 });
});

await test("half a cent of fee rounds to even", async () => {
  const { payments, id } = await authorized({ ...order, amount: 300 });
  assert.equal((await payments.capture(id)).fee, 29);
});

await test("no more than was authorized can be captured", async () => {
  const { payments, id } = await authorized();
  await assert.rejects(payments.capture(id, 10_001), { code: "amount_too_large" });
});

await test("two captures at once reach the gateway once", async () => {
  const { gateway, payments, id } = await authorized();
  await Promise.allSettled([payments.capture(id), payments.capture(id)]);
  assert.equal(gateway.capture.mock.callCount(), 1);
});

await test("a void releases the hold and ends the payment", async () => {
  const { payments, id } = await authorized();
  await payments.void(id);
  assert.deepEqual(payments.balances("EUR"), empty);
  await assert.rejects(payments.capture(id), { code: "invalid_state" });
});

await test("an unknown payment is refused", async () => {
  await assert.rejects(setUp().payments.capture("pay_0"), { code: "not_found" });
});

await test("the card never reaches the journal", async () => {
  const { payments } = await authorized();
  assert.doesNotMatch(JSON.stringify(payments.exportJournal()), /tok_visa/);
});

await test("a restart finds the same payments and balances", async () => {
  const { gateway, payments, id } = await authorized();
  await payments.capture(id);
  const restarted = createPayments({ gateway, journal: payments.exportJournal() });
  assert.deepEqual(
    [restarted.list(), restarted.balances("EUR")],
    [payments.list(), payments.balances("EUR")],
  );
});

await test("an edited journal is refused", async () => {
  const { gateway, payments } = await authorized();
  const journal = payments.exportJournal();
  journal[0].data.amount = 1;
  assert.throws(() => createPayments({ gateway, journal }), { code: "journal_corrupt" });
});
