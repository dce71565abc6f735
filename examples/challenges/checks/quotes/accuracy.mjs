import { report, scale } from "../shared/score.mjs";
import { simulateHour } from "./hour.mjs";

const { wrongPercent } = await simulateHour();
report(scale(wrongPercent, { full: 0, none: 10 }), `${wrongPercent.toFixed(1)}% of quotes were wrong.`);
