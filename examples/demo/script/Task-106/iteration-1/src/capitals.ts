import type { Fetch } from "./http.ts";
import { queryWikidata } from "./wikidata.ts";

export async function capitalOf(country: string, send: Fetch = fetch): Promise<string | undefined> {
  if (!/^Q\d+$/.test(country)) throw new Error(`${country} is not an entity id`);
  const query = `SELECT ?name WHERE { wd:${country} wdt:P36/rdfs:label ?name FILTER(LANG(?name) = "en") }`;
  const rows = await queryWikidata(query, send);
  return rows.at(0)?.name.toString();
}
