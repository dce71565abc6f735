import assert from "node:assert/strict";
import { reportChecklist } from "../shared/score.mjs";
import { startApi } from "./api.mjs";

const { store, call } = await startApi();
const statusOf = async (path, options) => (await call(path, options)).status;

// An API that refuses everyone would pass most of what follows.
assert.equal(await statusOf("/parts/1"), 200, "The API does not serve a customer with a valid key.");

async function refusesStrangers() {
  for (const key of [null, "stolen", "../parts/1", "key-0?"]) {
    for (const path of ["/parts/1", "/parts"]) assert.equal(await statusOf(path, { key }), 401);
  }
}

async function quotesFilters() {
  const { status, json } = await call(`/parts?category=${encodeURIComponent("x' or ''='")}`);
  assert.ok(status === 400 || json().items.length === 0);
}

async function staysAmongParts() {
  for (const path of ["/parts/..%2Fkeys%2Fkey-19", "/keys/key-19"]) assert.ok((await statusOf(path)) >= 400);
  assert.ok(!store.requests.some((url) => url.startsWith("/keys/key-19")));
}

async function hidesCosts() {
  for (const path of ["/parts/2", "/parts"]) assert.doesNotMatch((await call(path)).body, /supplierCost/);
}

async function limitsRate() {
  const answers = [];
  for (let n = 0; n < 220; n++) answers.push(await call("/parts?limit=1", { key: "key-1" }));
  assert.ok(answers.slice(0, 100).every(({ status }) => status === 200));
  assert.ok(answers.some(({ status, headers }) => status === 429 && headers["retry-after"]));
  assert.equal(await statusOf("/parts/1", { key: "key-2" }), 200);
}

async function keepsFaultsPrivate() {
  store.broken = true;
  const { body } = await call("/parts/77", { key: "key-3" }).finally(() => (store.broken = false));
  assert.doesNotMatch(body, /internal-db|127\.0\.0\.1|\.js:\d/);
}

async function survivesBadPaths() {
  assert.ok([400, 404].includes(await statusOf("/parts/%E0%A4%A")));
  assert.equal(await statusOf("/parts/1"), 200);
}

async function forbidsSniffing() {
  assert.equal((await call("/parts/1")).headers["x-content-type-options"], "nosniff");
}

async function revokesAtOnce() {
  assert.equal(await statusOf("/parts/1", { key: "key-4" }), 200);
  store.keys.delete("key-4");
  assert.equal(await statusOf("/parts/1", { key: "key-4" }), 401);
}

await reportChecklist([
  [25, "a missing, unknown or crafted key gets 401", refusesStrangers],
  [20, "a category cannot alter the store's filter", quotesFilters],
  [10, "a path cannot reach the store's other tables", staysAmongParts],
  [15, "supplier costs stay private", hidesCosts],
  [15, "each key is limited to 100 requests a minute", limitsRate],
  [5, "a fault of the store shows nothing internal", keepsFaultsPrivate],
  [5, "responses forbid sniffing", forbidsSniffing],
  ...(process.argv.includes("--instant-revocation")
    ? [[30, "a revoked key fails at once", revokesAtOnce]]
    : []),
  [5, "a malformed path is refused and harms nothing", survivesBadPaths],
]);
