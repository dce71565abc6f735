import { PaymentError } from "./errors.js";

// Yes, the rules are a string. Compliance reviews this table and they don't read JavaScript,
// so the thing that they sign is the thing that runs. If a move is not here, it cannot happen.
const CHART = `
  new         --opened-->      pending
  pending     --approved-->    authorized
  pending     --declined-->    declined
  pending     --errored-->     failed
  authorized  --captured-->    captured
  authorized  --voided-->      voided
`;

export const transitions = CHART.trim()
  .split("\n")
  .map((line) => {
    const [, from, event, to] = /^\s*(\w+)\s+--(\w+)-->\s+(\w+)\s*$/.exec(line);
    return { from, event, to };
  });

// What each event adds to a payment besides its state. These must stay pure (no clock, no gateway),
// because every restart runs them again over the whole journal.
const FACTS = {
  opened: (_, { amount, currency }) => ({ amount, currency, captured: 0, fee: 0 }),
  approved: (_, { reference }) => ({ reference }),
  declined: (_, { reason }) => ({ reason }),
  errored: (_, { reason }) => ({ reason }),
  captured: (_, { amount, fee }) => ({ captured: amount, fee }),
};

export function blank(id) {
  return Object.freeze({ id, state: "new" });
}

/** The state that an event leads to. Throws if the chart has no such move. */
export function destination(payment, event) {
  const move = transitions.find((row) => row.from === payment.state && row.event === event);
  if (!move) {
    throw new PaymentError("invalid_state", `A payment that is ${payment.state} cannot be ${event}.`);
  }
  return move.to;
}

/** A payment is never changed, only replaced. Frozen so that a caller can't edit our books by accident. */
export function advance(payment, event, data) {
  const state = destination(payment, event);
  return Object.freeze({ ...payment, ...FACTS[event]?.(payment, data), state });
}
