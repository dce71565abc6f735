// Loaded into the API's process before its own code. It tells how much memory has been kept since.
import "node:http";
import { setImmediate } from "node:timers/promises";

async function retained() {
  // Buffers are given back a collection after their owners.
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setImmediate();
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

// Node loads its HTTP client on first use, which is no cost of the API's.
await (await fetch(process.env.STORE_URL)).text();
const before = await retained();
process.on("message", () => void retained().then((now) => process.send(now - before)));
process.on("disconnect", () => process.exit());
