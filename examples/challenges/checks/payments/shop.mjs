import { createHmac } from "node:crypto";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const webhookSecret = "secret of the checks";

export const order = { amount: 10_000, currency: "EUR", card: "tok_visa" };
export const load = (file) => import(pathToFileURL(resolve("src", file)).href);

/** The module under test with one authorized payment, before a gateway that takes a moment to answer. */
export async function openShop() {
  const { createPayments } = await load("payments.js");
  const calls = { authorize: [], capture: [], void: [], refund: [] };
  const answering =
    (method) =>
    async (...args) => {
      calls[method].push(args);
      await setImmediate();
      return { approved: true, reference: "ref-1" };
    };
  const gateway = Object.fromEntries(Object.keys(calls).map((method) => [method, answering(method)]));
  const payments = createPayments({ gateway, webhookSecret });
  const { id } = await payments.authorize({ ...order, idempotencyKey: "first" });
  const restart = () =>
    createPayments({ gateway, webhookSecret, journal: JSON.parse(JSON.stringify(payments.exportJournal())) });
  return { payments, gateway, calls, id, restart };
}

export async function openShopWithSale() {
  const shop = await openShop();
  await shop.payments.capture(shop.id, 8000);
  return shop;
}

export function webhook(paymentId, type = "authorization.expired", secret = webhookSecret) {
  const body = JSON.stringify({ id: `evt-${type}`, type, paymentId });
  return [body, createHmac("sha256", secret).update(body).digest("hex")];
}
