import { expect, test } from "vitest";
import { capitalOf } from "../src/capitals.ts";

const send = async () =>
  Response.json({ results: { bindings: [{ name: { type: "literal", value: "Berlin" } }] } });

test("names the capital", async () => {
  expect(await capitalOf("Q183", send)).toBe("Berlin");
});

test("refuses anything but an entity id", async () => {
  await expect(capitalOf("Germany", send)).rejects.toThrow("not an entity id");
});
