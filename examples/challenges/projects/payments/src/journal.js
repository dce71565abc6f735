import { createHash } from "node:crypto";
import { PaymentError } from "./errors.js";

const GENESIS = "0".repeat(64);

// The journal is the ONLY thing that gets saved. Payments and balances are worked out from it,
// so anything that you keep in a variable somewhere else is gone after the next deploy.
//
// Each entry's seal covers the seal before it. The auditors asked how we would know if somebody
// edited a row in the database, and this is how.
function seal(previous, { paymentId, event, data, at }) {
  return createHash("sha256")
    .update(JSON.stringify([previous, paymentId, event, data, at]))
    .digest("hex");
}

export function createJournal(saved) {
  const entries = [];
  const lastSeal = () => entries.at(-1)?.seal ?? GENESIS;

  for (const entry of structuredClone(saved)) {
    if (entry.seal !== seal(lastSeal(), entry)) {
      throw new PaymentError("journal_corrupt", `Entry ${entries.length + 1} does not match its seal.`);
    }
    entries.push(entry);
  }

  return {
    append(fields) {
      // Through JSON and back, so that what we seal is exactly what a restart will read.
      const entry = JSON.parse(JSON.stringify(fields));
      entries.push({ ...entry, seal: seal(lastSeal(), entry) });
    },
    entries: () => structuredClone(entries),
  };
}
