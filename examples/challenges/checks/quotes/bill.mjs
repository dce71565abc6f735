import { report, scale } from "../shared/score.mjs";
import { simulateHour } from "./hour.mjs";

const { callsPercent } = await simulateHour();
report(
  scale(callsPercent, { full: 10, none: 60 }),
  `The bill is ${callsPercent.toFixed(1)}% of what it was.`,
);
