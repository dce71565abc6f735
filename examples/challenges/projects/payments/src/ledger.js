import { transitions } from "./machine.js";

// Double entry: money is never made or lost, only moved, so the accounts always add up to zero.
//
//   customer  what cardholders have put in (so it is negative)
//   held      authorized but not yet taken
//   merchant  what we owe the shop
//   fees      ours
//
// A rule gets the payment as it was BEFORE the event, and gives [from, to, amount] moves.
const RULES = {
  opened: () => [],
  approved: (payment) => [["customer", "held", payment.amount]],
  declined: () => [],
  errored: () => [],
  captured: (payment, { amount, fee }) => [
    ["held", "merchant", amount],
    ["merchant", "fees", fee],
    // The card networks allow one capture, so whatever we didn't take goes straight back.
    ["held", "customer", payment.amount - amount],
  ],
  voided: (payment) => [["held", "customer", payment.amount]],
};

// An event that moves no money still needs its empty rule. I would rather crash at start-up
// than learn at month end that somebody added an event and forgot the books.
for (const { event } of transitions) {
  if (!RULES[event]) throw new Error(`The ledger has no rule for the event "${event}".`);
}

export function createLedger() {
  const books = new Map();

  function accountsIn(currency) {
    if (!books.has(currency)) books.set(currency, { customer: 0, held: 0, merchant: 0, fees: 0 });
    return books.get(currency);
  }

  return {
    post(payment, event, data) {
      for (const [from, to, amount] of RULES[event](payment, data)) {
        const accounts = accountsIn(payment.currency);
        accounts[from] -= amount;
        accounts[to] += amount;
      }
    },
    balances: (currency) => ({ ...accountsIn(currency) }),
  };
}
