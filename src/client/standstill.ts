import { isSettled, reasonOf, type RunState, statusOf } from "../core/state.ts";
import type { Engine } from "../engine/engine.ts";
import { firstLine } from "./first-line.ts";
import type { Capacity } from "./queues.ts";

/** Why a run is not moving. */
export interface Standstill {
  readonly cause: "ended" | "person" | "paused" | "queue-paused" | "no-worker" | "queued" | "waiting";
  readonly sentence: string;
}

/** Null while a worker is on the run or on one of its branches, and once it has passed. */
export async function standstillOf(
  engine: Engine,
  capacity: Capacity,
  run: RunState,
): Promise<Standstill | null> {
  const { ending, paused, visit } = run;
  const reason = reasonOf(run);
  if (ending?.status === "passed") return null;
  if (paused) return because("paused", `Paused by ${paused.by}`);
  if (ending || reason) {
    return because(statusOf(run) === "blocked" ? "person" : "ended", reason?.message ?? statusOf(run));
  }
  if (visit.holder && capacity.workers.some(({ id }) => id === visit.holder?.worker)) return null;
  if (visit.wait && visit.wait.until === undefined) return ofChildren(engine, capacity, run, visit.wait.why);

  const hindrance = await hindranceOf(engine, capacity, run);
  if (hindrance) return hindrance;
  if (visit.refusal) return because("waiting", visit.refusal);
  if (visit.wait?.until && visit.wait.until > Date.now()) {
    return because("waiting", `Waiting until ${timeOf(visit.wait.until)}: ${visit.wait.why}`);
  }
  return because("queued", `Waiting for a free worker on the ${visit.queue} queue`);
}

async function hindranceOf(engine: Engine, { queues, workers }: Capacity, run: RunState) {
  const { queue } = run.visit;
  const state = queues.find(({ name }) => name === queue);
  if (state?.paused) {
    const by = state.pausedBy ? ` by ${state.pausedBy}` : "";
    return because(
      "queue-paused",
      `The ${queue} queue was paused${by}: \`greenbranch queue resume ${queue}\` lets it go on`,
    );
  }
  const lineage = await lineageOf(engine, run);
  const served = workers.some(
    ({ concurrency, onlyRun }) => queue in concurrency && (!onlyRun || lineage.includes(onlyRun)),
  );
  if (served) return undefined;
  return because(
    "no-worker",
    `No worker serves the ${queue} queue for this run: \`greenbranch worker\` starts one`,
  );
}

/** A run that waits for others is held up by whatever holds them all up. */
async function ofChildren(engine: Engine, capacity: Capacity, run: RunState, why: string) {
  const open = [...run.children.values()].filter(
    ({ status }) => status === "running" || status === "blocked",
  );
  const children = (await Promise.all(open.map(({ runId }) => engine.find(runId)))).filter(
    (child): child is RunState => child !== undefined && child.ending === undefined,
  );
  const underWay = children.filter((child) => !isSettled(statusOf(child)));
  const causes = await Promise.all(
    (underWay.length > 0 ? underWay : children).map((child) => standstillOf(engine, capacity, child)),
  );
  return causes.includes(null) ? null : (causes[0] ?? because("waiting", why));
}

async function lineageOf(engine: Engine, { id, parent }: RunState): Promise<string[]> {
  const above = parent && (await engine.find(parent.runId));
  return above ? [id, ...(await lineageOf(engine, above))] : [id];
}

function because(cause: Standstill["cause"], text: string): Standstill {
  const line = firstLine(text);
  return { cause, sentence: /[.!?]$/.test(line) ? line : `${line.replace(/:$/, "")}.` };
}

function timeOf(time: number): string {
  const day =
    new Date(time).toDateString() === new Date().toDateString() ? {} : ({ weekday: "short" } as const);
  const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "short" } as const;
  return new Date(time).toLocaleTimeString("en-GB", { ...day, ...clock });
}
