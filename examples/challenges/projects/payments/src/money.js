import { PaymentError } from "./errors.js";

// Amounts are whole minor units (cents, pence, yen), never fractions.
// The fee is in basis points, plus a fixed part in the currency's own minor unit.
const TARIFFS = new Map([
  ["EUR", { basisPoints: 150, fixed: 25 }],
  ["GBP", { basisPoints: 150, fixed: 20 }],
  ["USD", { basisPoints: 290, fixed: 30 }],
  ["JPY", { basisPoints: 360, fixed: 0 }],
]);

export function checkAmount(amount) {
  if (!Number.isSafeInteger(amount) || amount <= 0) {
    throw new PaymentError("invalid_amount", "An amount is a whole number of minor units above 0.");
  }
}

export function checkCurrency(currency) {
  if (!TARIFFS.has(currency)) {
    throw new PaymentError("invalid_currency", `We take ${[...TARIFFS.keys()].join(", ")}.`);
  }
}

// BigInt looks like overkill, but amount * basisPoints can pass 2^53 long before amount does.
// Halves round to the even neighbour because the acquirer's statements do, and we reconcile against them.
export function feeFor(amount, currency) {
  const { basisPoints, fixed } = TARIFFS.get(currency);
  const scaled = BigInt(amount) * BigInt(basisPoints);
  const whole = scaled / 10_000n;
  const rest = scaled % 10_000n;
  const roundsUp = rest > 5000n || (rest === 5000n && whole % 2n === 1n);
  return Math.min(amount, Number(roundsUp ? whole + 1n : whole) + fixed);
}
