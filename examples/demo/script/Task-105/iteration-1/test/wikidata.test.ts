import { expect, test, vi } from "vitest";
import type { Fetch } from "../src/http.ts";
import { queryWikidata } from "../src/wikidata.ts";

const QUERY = "SELECT * WHERE { ?city wdt:P1082 ?population }";

const answering = (...bindings: object[]) =>
  vi.fn<Fetch>(async () => Response.json({ results: { bindings } }));

test("sends the query", async () => {
  const send = answering();
  await queryWikidata(QUERY, send);
  expect(send.mock.calls[0][0].searchParams.get("query")).toBe(QUERY);
});

test("gives entities as ids and labels as text", async () => {
  const send = answering({
    city: { type: "uri", value: "http://www.wikidata.org/entity/Q64" },
    name: { type: "literal", value: "Berlin" },
  });
  expect(await queryWikidata(QUERY, send)).toEqual([{ city: "Q64", name: "Berlin" }]);
});

test("gives numbers as numbers", async () => {
  const send = answering({
    population: { type: "literal", value: "3700000", datatype: "http://www.w3.org/2001/XMLSchema#decimal" },
  });
  expect(await queryWikidata(QUERY, send)).toEqual([{ population: 3_700_000 }]);
});

test("refuses an empty query before any request", async () => {
  const send = answering();
  await expect(queryWikidata(" ", send)).rejects.toThrow("empty");
  expect(send).not.toHaveBeenCalled();
});
