import { createJournal } from "./journal.js";
import { createLedger } from "./ledger.js";
import { advance, blank } from "./machine.js";

/** The journal, and everything that is worked out from it. */
export function openBooks(saved, now) {
  const journal = createJournal(saved);
  const ledger = createLedger();
  const payments = new Map();
  const payment = (id) => payments.get(id) ?? blank(id);

  // New events and replayed ones take this same path, which is why a restart can't disagree with us.
  function apply({ paymentId, event, data }) {
    const before = payment(paymentId);
    const after = advance(before, event, data);
    ledger.post(before, event, data);
    payments.set(paymentId, after);
    return after;
  }

  for (const entry of journal.entries()) apply(entry);

  return {
    payment,
    all: () => [...payments.values()],
    balances: ledger.balances,
    entries: journal.entries,
    record(paymentId, event, data) {
      const entry = { paymentId, event, data, at: now() };
      // Applied first: an event that the chart refuses must never be sealed in.
      const after = apply(entry);
      journal.append(entry);
      return after;
    },
  };
}
