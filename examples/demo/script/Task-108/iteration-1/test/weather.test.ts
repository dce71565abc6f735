import { expect, test } from "vitest";
import { dailyHighs } from "../src/weather.ts";

test("pairs each date with its temperature", async () => {
  const daily = { time: ["2024-06-01", "2024-06-02"], temperature_2m_max: [21.5, 18] };
  expect(await dailyHighs(52.5, 13.4, async () => Response.json({ daily }))).toEqual([
    { date: "2024-06-01", celsius: 21.5 },
    { date: "2024-06-02", celsius: 18 },
  ]);
});
