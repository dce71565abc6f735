import { expect, test } from "vitest";
import { serialToDate } from "../src/spreadsheet.ts";

test("converts the first day", () => {
  expect(serialToDate(1)).toBe("1900-01-01");
});

test("converts a recent day", () => {
  expect(serialToDate(45292)).toBe("2024-01-01");
});
