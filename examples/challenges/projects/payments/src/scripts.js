import { PaymentError } from "./errors.js";
import { checkAmount, checkCurrency, feeFor } from "./money.js";

// These are generators, not async functions, and that is on purpose. A script can't DO anything:
// it yields a request and runner.js carries it out. So no script can reach the gateway without
// the retries and the queue, or change a payment without the journal hearing of it.

/** Gives the payment as it stands. */
const look = () => ({ kind: "look" });

/** Throws unless the chart allows the event now. Ask BEFORE the gateway: money can't be un-moved. */
const intend = (event) => ({ kind: "intend", event });

/** Gives the gateway's answer, or throws its error. */
const ask = (method, ...args) => ({ kind: "ask", method, args });

/** Journals an event, and gives the payment after it. */
const record = (event, data = {}) => ({ kind: "record", event, data });

export function* authorize({ amount, currency, card }) {
  checkAmount(amount);
  checkCurrency(currency);
  // The card goes to the gateway and nowhere else. Never put it in an event.
  yield record("opened", { amount, currency });

  let answer;
  try {
    answer = yield ask("authorize", { amount, currency, card });
  } catch (error) {
    return yield record("errored", { reason: error.message });
  }
  if (!answer.approved) return yield record("declined", { reason: answer.reason });
  return yield record("approved", { reference: answer.reference });
}

export function* capture(wanted) {
  yield intend("captured");
  const payment = yield look();
  const amount = wanted ?? payment.amount;
  checkAmount(amount);
  if (amount > payment.amount) {
    throw new PaymentError("amount_too_large", `Only ${payment.amount} was authorized.`);
  }

  yield ask("capture", payment.reference, amount);
  // The fee goes in the event. If the ledger worked it out, a new tariff would rewrite history.
  return yield record("captured", { amount, fee: feeFor(amount, payment.currency) });
}

export function* cancel() {
  yield intend("voided");
  const payment = yield look();
  yield ask("void", payment.reference);
  return yield record("voided");
}
