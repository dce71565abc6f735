import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { createApp } from "../src/app.js";

const rows = {
  "/keys/key-1": {},
  "/parts/1": { id: 1, name: "Part 1", category: "bolts", datasheet: "M6", supplierCost: 3 },
};

await test("serves a part", async (t) => {
  const server = createServer(createApp(async (path) => rows[path])).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/parts/1`;
  const response = await fetch(url, { headers: { "x-api-key": "key-1" } });
  assert.equal((await response.json()).name, "Part 1");
});
