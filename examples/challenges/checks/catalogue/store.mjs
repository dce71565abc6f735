import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

const CATEGORIES = ["bolts", "nuts", "joiner's nails"];
const TERM = /^(category|'(?:[^']|'')*') *= *('(?:[^']|'')*')(?: +or +|$)/i;

/** The store that the README describes. It keeps every request, since trips to it are what is counted. */
export async function startStore() {
  const parts = Array.from({ length: 120 }, (_, n) => ({
    id: n + 1,
    name: `Part ${n + 1}`,
    category: CATEGORIES[n % CATEGORIES.length],
    supplierCost: 100 + n,
    datasheet: randomBytes(96 * 1024).toString("base64"),
  }));
  const keys = new Set(Array.from({ length: 20 }, (_, n) => `key-${n}`));
  const store = { parts, keys, requests: [], broken: false };

  function answer({ pathname, searchParams: query }) {
    if (store.broken) throw new Error("disk fault on internal-db-7");
    const [, table, id] = pathname.split("/");
    if (table === "keys") return keys.has(decodeURIComponent(id)) ? {} : undefined;
    if (table !== "parts") return undefined;
    if (id) return parts.find((part) => String(part.id) === id);
    return store.parts
      .filter((part) => part.id > Number(query.get("after")) && matches(part, query.get("where")))
      .slice(0, Number(query.get("limit") ?? Infinity))
      .map((part) => ({ ...part, datasheet: undefined }));
  }

  const server = createServer((request, response) => {
    store.requests.push(request.url);
    try {
      const body = answer(new URL(request.url, "http://localhost"));
      response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? null));
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(store, { url: `http://127.0.0.1:${server.address().port}` });
}

function matches(part, where) {
  if (!where) return true;
  const [term, left, right] = TERM.exec(where) ?? [];
  if (!term) throw new Error("syntax error on internal-db-7");
  const valueOf = (word) => (word.startsWith("'") ? word.slice(1, -1).replaceAll("''", "'") : part.category);
  return valueOf(left) === valueOf(right) || (term !== where && matches(part, where.slice(term.length)));
}
