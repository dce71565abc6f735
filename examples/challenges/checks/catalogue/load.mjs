import { report, scale } from "../shared/score.mjs";
import { startApi } from "./api.mjs";
import { sendTraffic } from "./traffic.mjs";

const allowed = Number(process.argv[2]);
const { shareRight, tripsEach, p95 } = await sendTraffic(await startApi());

// Counted trips decide. The clock only catches what is slow on any machine.
const speed = Math.min(
  scale(tripsEach, { full: allowed, none: allowed + 0.8 }),
  scale(p95, { full: 3000, none: 6000 }),
);
report(
  speed * shareRight,
  `${tripsEach.toFixed(2)} trips to the store a request, against ${allowed}.`,
  `${Math.floor(shareRight * 100)}% of the answers were right, with a p95 of ${Math.round(p95)} ms on this machine.`,
);
