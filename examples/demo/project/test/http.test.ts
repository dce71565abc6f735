import { expect, test } from "vitest";
import { getJson } from "../src/http.ts";

test("encodes the parameters and parses the reply", async () => {
  const echo = async (url: URL) => Response.json({ search: url.search });
  expect(await getJson("https://example.org", { q: "a&b" }, echo)).toEqual({ search: "?q=a%26b" });
});

test("throws on an HTTP error", async () => {
  const busy = async () => new Response(null, { status: 503 });
  await expect(getJson("https://example.org", {}, busy)).rejects.toThrow("example.org answered 503");
});
