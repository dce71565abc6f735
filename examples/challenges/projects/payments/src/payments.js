import { randomUUID } from "node:crypto";
import { openBooks } from "./books.js";
import { PaymentError } from "./errors.js";
import { createRunner } from "./runner.js";
import * as scripts from "./scripts.js";

/**
 * The front door, and all that the rest of the shop (tests too) may import. It only picks a script.
 *
 * `gateway` has authorize({ amount, currency, card }), capture(reference, amount) and void(reference).
 * `journal` is what `exportJournal` gave before the last restart.
 */
export function createPayments({ gateway, journal = [], now = Date.now }) {
  const books = openBooks(journal, now);
  const run = createRunner({ gateway, books });

  function get(id) {
    const payment = books.payment(id);
    if (payment.state === "new") throw new PaymentError("not_found", `There is no payment ${id}.`);
    return payment;
  }

  // Async so that an unknown id is a rejection, like every other refusal.
  const runOn = async (id, script) => run(get(id).id, script);

  return {
    authorize: (request) => run(`pay_${randomUUID()}`, scripts.authorize(request)),
    capture: (id, amount) => runOn(id, scripts.capture(amount)),
    void: (id) => runOn(id, scripts.cancel()),
    get,
    list: books.all,
    balances: books.balances,
    exportJournal: books.entries,
  };
}
