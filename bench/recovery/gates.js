import { equal } from "node:assert/strict";
import { availableParallelism } from "node:os";
import { stopAll } from "../../dist/src/client/control.js";
import { submitTask } from "../../dist/src/client/submit.js";
import { statusOf } from "../../dist/src/index.js";
import { processesUsing, scripted, until, withSite } from "./site.js";

/** Starts a task on two workers. Its gate runs `command` on the executor's work, and passes the base at once. */
function withGate(command, use) {
  return withSite({ script: scripted(), gate: `test ! -d src || { ${command}; }` }, async (site) => {
    await Promise.all([site.startWorker().ready, site.startWorker().ready]);
    return use(site, await submitTask(site.project, "Double numbers"));
  });
}

/** A gate keeps 16 processes busy for each core, for longer than any lock lasts. */
export function saturation() {
  const spin = `for i in $(seq ${16 * availableParallelism()}); do timeout 8 sh -c 'while :; do :; done' & done; wait`;
  return withGate(spin, async ({ project: { engine } }, { id }) => {
    equal(statusOf(await engine.settled(id)), "passed");
    const events = await engine.events(id);
    const gating = events.slice(events.findIndex(({ step }) => step === "gate"));
    const untilJudged = gating.slice(
      0,
      gating.findIndex(({ type }) => type === "step.completed"),
    );
    return { "busy-gate-takeovers": untilJudged.filter(({ type }) => type === "step.claimed").length - 1 };
  });
}

/** From `stop` until the gate's process is gone. */
export function emergencyStop() {
  return withGate("sleep 600", async ({ project, folder }) => {
    const isRunning = () => processesUsing(`${folder}/`).includes("sleep 600");
    await until(isRunning);
    const stoppedAt = performance.now();
    await stopAll(project);
    await until(() => !isRunning());
    return { seconds: (performance.now() - stoppedAt) / 1000 };
  });
}
