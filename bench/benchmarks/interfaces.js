import { interleave, rounded } from "../support/measure.js";
import { withStoredRuns } from "../wide/cases.js";
import { withTours } from "../wide/tours.js";

const STORED = 100_000;

/** Every operation of the CLI, the library and the HTTP API, on a new project and on one with a long history. */
export default async function interfaces({ rounds }) {
  const measure = (count) =>
    withStoredRuns(count, { reviews: { adr: true } }, (site) =>
      withTours(site, (tours) => interleave(rounds, tours)),
    );
  const [small, large] = [await measure(0), await measure(STORED)];
  return Object.entries(small).flatMap(([tour, times]) =>
    Object.entries(times).map(([operation, ms]) => ({
      name: `${tour}: ${operation}`,
      newMs: rounded(ms),
      withHistoryMs: rounded(large[tour][operation]),
    })),
  );
}
