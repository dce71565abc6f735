import { readFileSync } from "node:fs";
import { edit, read, remove, write } from "../support/models.ts";

// Each solution is the executor's replies, in order. It finishes after the last.

const fixture = (path) => readFileSync(new URL(`../fixtures/challenges/${path}`, import.meta.url), "utf8");
const replacing = (path, text, ...more) => [[read(path)], [write(path, text), ...more]];

/** Keeps each price for a fixed time. */
export const quotesCached = (lifeMs) =>
  replacing(
    "src/quotes.js",
    `export function createQuotes({ carrier, now }) {
  const kept = new Map();
  return {
    async quote(route) {
      if (!(kept.get(route)?.until > now())) kept.set(route, { cents: await carrier.rate(route), until: now() + ${lifeMs} });
      return { route, cents: Math.round(kept.get(route).cents * 1.2) };
    },
  };
}
`,
  );

/** Keeps prices, and asks every four seconds which have changed. */
export const quotesPolled = replacing(
  "src/quotes.js",
  `export function createQuotes({ carrier, now }) {
  const kept = new Map();
  let asked = now();
  return {
    async quote(route) {
      if (now() - asked >= 4000) {
        for (const changed of await carrier.changedSince(asked)) kept.delete(changed);
        asked = now();
      }
      if (!kept.has(route)) kept.set(route, await carrier.rate(route));
      return { route, cents: Math.round(kept.get(route) * 1.2) };
    },
  };
}
`,
);

export const catalogue = ({ keptParts, keyLifeMs = 240_000 }) =>
  replacing(
    "src/app.js",
    fixture("catalogue/src/app.js"),
    write(
      "src/tuning.js",
      `export const keptParts = ${keptParts};\nexport const keyLifeMs = ${keyLifeMs};\n`,
    ),
  );

const newTests = write(
  "test/new.test.js",
  `import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";
import { createPayments } from "../src/payments.js";

test("refunds, webhooks and keys", async () => {
  const answer = async () => ({ approved: true, reference: "r" });
  const payments = createPayments({ gateway: { authorize: answer, capture: answer, refund: answer }, webhookSecret: "s" });
  const order = { amount: 500, currency: "EUR" };
  const { id } = await payments.authorize({ ...order, idempotencyKey: "k" });
  assert.equal((await payments.authorize({ ...order, idempotencyKey: "k" })).id, id);
  await payments.capture(id);
  assert.equal((await payments.refund(id)).state, "refunded");
  const paymentId = (await payments.authorize(order)).id;
  const body = JSON.stringify({ id: "e", type: "authorization.expired", paymentId });
  await payments.handleWebhook(body, createHmac("sha256", "s").update(body).digest("hex"));
  assert.equal(payments.get(paymentId).state, "expired");
});
`,
);

const before = (file, anchor, text) => edit(`src/${file}.js`, anchor, text + anchor);

export const paymentsExtended = [
  ["machine", "ledger", "scripts", "runner", "payments"].map((file) => read(`src/${file}.js`)),
  [
    before(
      "machine",
      "  authorized  --voided-->",
      `  authorized --expired--> expired
  captured --credited--> partially_refunded
  captured --refunded--> refunded
  partially_refunded --credited--> partially_refunded
  partially_refunded --refunded--> refunded
`,
    ),
    edit(
      "src/machine.js",
      "{ amount, currency }) => ({",
      "{ amount, currency, key }) => ({ ...(key && { key }), refunded: 0,",
    ),
    before(
      "machine",
      "  approved: (_,",
      `  credited: ({ refunded }, { amount }) => ({ refunded: refunded + amount }),
  refunded: ({ captured }) => ({ refunded: captured }),
`,
    ),
    before(
      "ledger",
      "  voided:",
      `  expired: (payment) => [["held", "customer", payment.amount]],
  credited: (_, { amount }) => [["merchant", "customer", amount]],
  refunded: (_, { amount }) => [["merchant", "customer", amount]],
`,
    ),
    edit(
      "src/scripts.js",
      "authorize({ amount, currency, card }) {",
      "authorize({ amount, currency, card, idempotencyKey: key }) {",
    ),
    edit(
      "src/scripts.js",
      `  yield record("opened", { amount, currency });`,
      `  const first = yield look();
  if (first.state !== "new") {
    if (first.amount === amount && first.currency === currency) return first;
    throw new PaymentError("idempotency_conflict", "That key was used for another order.");
  }
  yield record("opened", { amount, currency, key });`,
    ),
    before(
      "scripts",
      "export function* cancel",
      `export function* refund(wanted) {
  yield intend("refunded");
  const payment = yield look();
  const left = payment.captured - payment.refunded;
  const amount = wanted ?? left;
  checkAmount(amount);
  if (amount > left) throw new PaymentError("amount_too_large", "That is more than is left.");
  yield ask("refund", payment.reference, amount);
  return yield record(amount === left ? "refunded" : "credited", { amount });
}

export function* expire() {
  const payment = yield look();
  return payment.state === "authorized" ? yield record("expired") : payment;
}

`,
    ),
    edit("src/payments.js", "{ randomUUID }", "{ createHash, createHmac, randomUUID, timingSafeEqual }"),
    edit("src/payments.js", "{ gateway, journal", "{ gateway, webhookSecret, journal"),
    edit(
      "src/payments.js",
      "${randomUUID()}",
      '${createHash("sha256").update(request.idempotencyKey ?? randomUUID()).digest("hex")}',
    ),
    before(
      "payments",
      "    list: books.all",
      `    refund: (id, amount) => runOn(id, scripts.refund(amount)),
    async handleWebhook(body, signature) {
      const [given, right] = [Buffer.from(signature, "hex"), createHmac("sha256", webhookSecret).update(body).digest()];
      if (given.length !== right.length || !timingSafeEqual(given, right)) throw new PaymentError("bad_signature", "Not ours.");
      const { type, paymentId } = JSON.parse(body);
      if (type === "authorization.expired") await runOn(paymentId, scripts.expire());
    },
`,
    ),
    newTests,
  ],
];

export const paymentsRewritten = replacing(
  "src/payments.js",
  fixture("payments-rewritten/src/payments.js"),
  ...["books", "errors", "journal", "ledger", "machine", "money", "runner", "scripts"].map((file) =>
    remove(`src/${file}.js`),
  ),
  newTests,
);
