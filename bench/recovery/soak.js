import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { submitTask } from "../../dist/src/client/submit.js";
import { isSettled, statusOf } from "../../dist/src/core/state.js";
import { audit } from "./audit.js";
import { models, processesUsing, scripted, until, withSite } from "./site.js";

const { finish, reply, run, write } = models;
const IN_FLIGHT = 12;
const WORKERS = 3;
const SEED = 1;
/** With no fault under way, a run that has not moved for this long is lost. */
const STUCK_MS = 120_000;

/** The command is not safe to repeat on the same files: a second line would show in the branch. */
const TURNS = [write("first.txt", "first\n"), run("sleep 0.2; echo once >> second.txt"), finish()];
const EXPECTED = { "first.txt": "first", "second.txt": "once" };

/** A freeze of 25 s is long enough for a takeover, so that its worker thaws into a step that it has lost. */
const FAULTS = [
  { kind: "kills", weight: 12, cause: kill },
  { kind: "freezes", weight: 3, cause: (site, worker) => freeze(worker, 4000) },
  { kind: "freezes", weight: 2, cause: (site, worker) => freeze(worker, 25_000) },
  { kind: "redis-restarts", weight: 3, cause: ({ redis }) => redis.restart() },
];

/** Runs the `feature` workflow on real workers, and causes a fault each time that a share of the runs has ended. */
export function soak({ runs = 200, faults = 100 } = {}) {
  const answer = scripted({ implement: ({ turn }) => reply(TURNS[turn]) });
  const receivedAt = new Map();
  const script = async (request) => {
    receivedAt.set(request, Date.now());
    await sleep(100);
    return answer(request);
  };

  return withSite({ script, gate: "sleep 0.2" }, async (site) => {
    await Promise.all(Array.from({ length: WORKERS }, () => site.startWorker().ready));
    const progress = { ids: [], ended: 0 };
    // The last fault falls while the last runs are still under way.
    const due = (count) => progress.ended >= (count * (runs - IN_FLIGHT)) / faults;
    const [caused] = await Promise.all([causeFaults(site, faults, due), feed(site, runs, progress)]);

    const crashed = site.workers.filter(({ child }) => child.exitCode !== null).length;
    for (const { child } of site.workers) child.kill("SIGTERM");
    await Promise.all(site.workers.map(({ exited }) => exited));
    const counts = {
      runs: progress.ids.length,
      ...caused,
      ...(await audit(site, progress.ids, { receivedAt, files: EXPECTED })),
      "workers-crashed": crashed,
      "processes-left": processesUsing(`${site.folder}/`).length,
    };
    return Object.fromEntries(Object.entries(counts).map(([name, count]) => [`soak-${name}`, count]));
  });
}

async function feed({ project }, runs, progress) {
  let started = 0;
  const lane = async () => {
    while (started < runs) {
      const { id } = await submitTask(project, `Write note ${++started}`);
      progress.ids.push(id);
      await until(async () => {
        await sleep(200);
        const state = await project.engine.find(id);
        return !state || isSettled(statusOf(state)) || Date.now() - state.updatedAt > STUCK_MS;
      });
      if (++progress.ended % 10 === 0) console.error(`soak: ${progress.ended}/${runs} runs`);
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
}

async function causeFaults(site, count, due) {
  const choices = FAULTS.flatMap((fault) => Array(fault.weight).fill(fault));
  const draw = fc.record({ fault: fc.constantFrom(...choices), victim: fc.nat(), delayMs: fc.nat(1000) });
  const plan = await fc.sample(fc.noBias(draw), { seed: SEED, numRuns: count });
  const caused = Object.fromEntries(FAULTS.map(({ kind }) => [kind, 0]));
  const thawing = [];
  const awake = () =>
    site.workers.filter(({ child, frozen, killed }) => !frozen && !killed && child.exitCode === null);

  for (const [index, { fault, victim, delayMs }] of plan.entries()) {
    await until(() => due(index));
    await sleep(delayMs);
    await until(() => awake().length > 0 || !site.workers.some(({ frozen }) => frozen));
    if (awake().length === 0) throw new Error("Every worker has ended.");
    const { thawed } = (await fault.cause(site, awake()[victim % awake().length])) ?? {};
    thawing.push(thawed);
    caused[fault.kind]++;
  }
  await Promise.all(thawing);
  return caused;
}

async function kill(site, worker) {
  worker.killed = true;
  worker.child.kill("SIGKILL");
  await site.startWorker().ready;
}

function freeze(worker, ms) {
  worker.frozen = true;
  worker.child.kill("SIGSTOP");
  const thaw = () => {
    worker.child.kill("SIGCONT");
    worker.frozen = false;
  };
  return { thawed: sleep(ms).then(thaw) };
}
