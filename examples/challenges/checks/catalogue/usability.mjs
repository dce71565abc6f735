import assert from "node:assert/strict";
import { reportChecklist } from "../shared/score.mjs";
import { startApi } from "./api.mjs";

const { store, call } = await startApi();
const suggestions = [];

const explains = (status, mentions, path, options) => async () => {
  const response = await call(path, options);
  const { code, message, suggestion } = response.json().error;
  assert.equal(response.status, status);
  assert.ok(code && message.length >= 10 && suggestion.length >= 10);
  assert.match(`${message} ${suggestion}`, mentions);
  suggestions.push(suggestion);
};

async function pagesThrough(query, expected, betweenPages = () => {}) {
  const ids = [];
  for (let cursor = ""; cursor !== null; betweenPages()) {
    const next = cursor && `&cursor=${encodeURIComponent(cursor)}`;
    const { items, nextCursor } = (await call(`/parts?limit=25${query}${next}`, { key: "key-1" })).json();
    ids.push(...items.map(({ id }) => id));
    assert.ok(items.length > 0 && items.length <= 25 && ids.length <= expected.length);
    cursor = nextCursor;
  }
  assert.deepEqual(
    ids,
    expected.map(({ id }) => id),
  );
}

const category = "joiner's nails";
const inCategory = store.parts.filter((part) => part.category === category);
const dropFirstPart = () => (store.parts = store.parts.slice(1));

await reportChecklist([
  [10, "an unknown part is explained", explains(404, /part/i, "/parts/999")],
  [10, "a bad limit is explained, with its range", explains(400, /50/, "/parts?limit=900")],
  [10, "a bad cursor is explained", explains(400, /cursor/i, "/parts?cursor=%21%21")],
  [10, "a missing key is explained, with its header", explains(401, /x-api-key/i, "/parts", { key: null })],
  [5, "a wrong method is explained", explains(405, /GET/, "/parts", { method: "POST" })],
  [5, "different errors get different advice", () => assert.ok(new Set(suggestions).size >= 4)],
  [20, "cursors lead through every part once", () => pagesThrough("", store.parts)],
  [
    15,
    "cursors keep to a category",
    () => pagesThrough(`&category=${encodeURIComponent(category)}`, inCategory),
  ],
  [15, "no part is skipped when an earlier one goes", () => pagesThrough("", store.parts, dropFirstPart)],
]);
