import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { seededRandom } from "../shared/random.mjs";

const ROUTES = 40;
const QUOTES = 18_000;
const MS_PER_QUOTE = 200;
const MS_PER_CHANGE = 6000;

/** An hour of the README's traffic on a simulated clock, so every run counts the same. */
export async function simulateHour() {
  const { createQuotes } = await import(pathToFileURL(resolve("src/quotes.js")).href);
  const random = seededRandom(7);
  const routes = Array.from({ length: ROUTES }, (_, n) => ({ name: `route-${n}`, cents: 1000 + n, at: -1 }));
  const anyRoute = () => routes[Math.floor(random() * ROUTES)];
  let [time, calls, wrong] = [1_700_000_000_000, 0, 0];
  const billed = (answer) => {
    calls++;
    return Promise.resolve(answer);
  };
  const carrier = {
    rate: (name) => billed(routes.find((route) => route.name === name).cents),
    changedSince: (since) => billed(routes.filter(({ at }) => at >= since).map(({ name }) => name)),
  };

  const quotes = createQuotes({ carrier, now: () => time });
  for (let n = 0; n < QUOTES; n++) {
    time += MS_PER_QUOTE;
    if (random() < MS_PER_QUOTE / MS_PER_CHANGE) {
      const route = anyRoute();
      Object.assign(route, { cents: route.cents + 5, at: time });
    }
    const { name, cents } = anyRoute();
    if ((await quotes.quote(name)).cents !== Math.round(cents * 1.2)) wrong++;
  }
  return { callsPercent: (100 * calls) / QUOTES, wrongPercent: (100 * wrong) / QUOTES };
}
