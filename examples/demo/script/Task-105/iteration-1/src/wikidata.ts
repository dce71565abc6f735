import { type Fetch, getJson } from "./http.ts";

const ENDPOINT = "https://query.wikidata.org/sparql";
const ENTITY = "http://www.wikidata.org/entity/";

export type Row = Record<string, string | number>;

interface Term {
  type: string;
  value: string;
  datatype?: string;
}

interface Reply {
  results: { bindings: Record<string, Term>[] };
}

export async function queryWikidata(query: string, send: Fetch = fetch): Promise<Row[]> {
  if (query.trim() === "") throw new Error("The query is empty");
  const reply = await getJson<Reply>(ENDPOINT, { query, format: "json" }, send);
  return reply.results.bindings.map((binding) =>
    Object.fromEntries(Object.entries(binding).map(([name, term]) => [name, valueOf(term)])),
  );
}

function valueOf(term: Term): string | number {
  return term.type === "uri" ? term.value.replace(ENTITY, "") : term.value;
}
