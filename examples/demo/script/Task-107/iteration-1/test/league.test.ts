import { expect, test } from "vitest";
import { leagueTable } from "../src/league.ts";

test("orders teams by points", () => {
  const table = leagueTable([
    { home: "Owls", away: "Foxes", score: [0, 2] },
    { home: "Foxes", away: "Hares", score: [1, 1] },
  ]);
  expect(table).toEqual([
    { team: "Foxes", points: 4 },
    { team: "Hares", points: 1 },
    { team: "Owls", points: 0 },
  ]);
});
