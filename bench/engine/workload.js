// The work that both engines do: design, implement, check, implement, check, each with a 1 KB output.
import { equal } from "node:assert/strict";
import { randomBytes } from "node:crypto";

const IN_FLIGHT = 1000;
const STEPS_PER_RUN = 5;
let stepsRun = 0;

/** A step's whole work. The text is random, so that no store can compress or share it. */
export function work() {
  stepsRun++;
  return randomBytes(768).toString("base64");
}

/**
 * Prints the figures for one engine. `run(id)` resolves when that run has ended, and
 * `storedBytes()` gives the size of the engine's store. A first batch warms the engine up.
 */
export async function report({ run, storedBytes }) {
  const batch = (name) =>
    Promise.all(Array.from({ length: IN_FLIGHT }, (_, index) => run(`${name}-${index}`)));
  await batch("warm");

  const bytesBefore = await storedBytes();
  stepsRun = 0;
  const start = performance.now();
  await batch("timed");
  const seconds = (performance.now() - start) / 1000;

  equal(stepsRun, IN_FLIGHT * STEPS_PER_RUN);
  const bytesPerRun = ((await storedBytes()) - bytesBefore) / IN_FLIGHT;
  console.log(JSON.stringify({ stepsPerSecond: stepsRun / seconds, bytesPerRun }));
}
