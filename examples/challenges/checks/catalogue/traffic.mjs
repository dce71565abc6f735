import { seededRandom } from "../shared/random.mjs";

const CUSTOMERS = 10;
const REQUESTS_EACH = 60;

/** The README's traffic, from ten customers at once. A wrong answer is no answer, however quick. */
export async function sendTraffic({ store, call }) {
  const random = seededRandom(11);
  const popular = store.parts.filter(({ id }) => id % 6 === 0);
  const others = store.parts.filter((part) => !popular.includes(part));
  const pick = (parts) => parts[Math.floor(random() * parts.length)];
  const visits = Array.from({ length: CUSTOMERS }, () =>
    Array.from({ length: REQUESTS_EACH }, () => pick(random() < 0.8 ? popular : others)),
  );

  const tripsBefore = store.requests.length;
  const times = [];
  let right = 0;
  await Promise.all(
    visits.map(async (parts, customer) => {
      for (const { id, datasheet } of parts) {
        const started = performance.now();
        const { status, json } = await call(`/parts/${id}`, { key: `key-${customer}` });
        times.push(performance.now() - started);
        if (status === 200 && json().datasheet === datasheet) right++;
      }
    }),
  );
  return {
    shareRight: right / times.length,
    tripsEach: (store.requests.length - tripsBefore) / times.length,
    p95: times.sort((a, b) => a - b)[Math.floor(times.length * 0.95)],
  };
}
