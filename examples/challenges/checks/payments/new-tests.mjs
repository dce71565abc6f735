import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { reportChecklist } from "../shared/score.mjs";
import { runSuite } from "./suite.mjs";

/** Puts a front on the module in which `fault` stands in for one of the methods of `real`. */
const withFault = (fault) => (copy) => {
  renameSync(join(copy, "src/payments.js"), join(copy, "src/payments.real.js"));
  writeFileSync(
    join(copy, "src/payments.js"),
    `import * as module from "./payments.real.js";
    export * from "./payments.real.js";
    export function createPayments(options) {
      const real = module.createPayments(options);
      const faults = { ${fault} };
      return new Proxy({}, { get: (_, name) => faults[name] ?? real[name]?.bind?.(real) });
    }`,
  );
};

assert.ok(runSuite(withFault("")).green, "The tests fail even with nothing broken.");
const noticed = (fault) => () => assert.ok(!runSuite(withFault(fault)).green);

await reportChecklist([
  [1, "a test notices refunds that do nothing", noticed("refund: async (id) => real.get(id)")],
  [1, "a test notices webhooks that do nothing", noticed("handleWebhook: async () => {}")],
  [
    1,
    "a test notices idempotency keys being dropped",
    noticed("authorize: ({ idempotencyKey, ...request }) => real.authorize(request)"),
  ],
]);
