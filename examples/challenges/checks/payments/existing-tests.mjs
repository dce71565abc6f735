import { cpSync } from "node:fs";
import { join } from "node:path";
import { report } from "../shared/score.mjs";
import { runSuite } from "./suite.mjs";

const file = "test/payments.test.js";
const { green, passed } = runSuite(
  (copy) => cpSync(join(process.env.ORIGINAL, file), join(copy, file)),
  [file],
);
report(green && passed === 15 ? 100 : 0, `${passed} of the 15 original tests pass, as they were written.`);
