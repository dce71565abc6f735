import type { Child } from "../../core/context.ts";
import { defineFact } from "../../core/facts.ts";
import { block, fail, type Halt, type Reason } from "../../core/results.ts";
import type { Entry, Standing } from "./input.ts";

/** What a batch did about a task when its turn came: gave it to a child, or found that it cannot start. */
export type Placed = { readonly taskId: string } & (
  | { readonly child: string }
  | { readonly refusal: Reason }
);

export const Placed = defineFact<Placed>("batch.placed");

/** A batch stops once this many tasks are judged and a smaller share than this has passed. */
export const threshold = { minJudged: 3, minSuccessRate: 0.5 };
export const BELOW_THRESHOLD = "low-success-rate";

export type Standings = ReadonlyMap<string, Standing>;

/** By task id. Skipping is derived and never recorded, so a prerequisite that recovers frees its dependents. */
export function standingsOf(
  entries: readonly Entry[],
  placements: readonly Placed[],
  childNamed: (name: string) => Child | undefined,
): Standings {
  const placed = new Map(placements.map((placement) => [placement.taskId, placement]));
  const standings = new Map<string, Standing>();
  const standingOf = ({ task, settled }: Entry): Standing => {
    const placement = placed.get(task.id);
    if (placement && "refusal" in placement) return { status: "blocked", reason: placement.refusal };
    const known = settled ?? (placement && childNamed(placement.child));
    if (known) return known;
    const blockers = task.dependsOn.filter((id) => isHalted(standings.get(id)));
    if (blockers.length === 0) return { status: "queued" };
    const message = `It depends on ${blockers.join(", ")}, which did not pass.`;
    return { status: "skipped", reason: { code: "dependency", message } };
  };
  for (const entry of entries) standings.set(entry.task.id, standingOf(entry));
  return standings;
}

function isHalted(standing: Standing | undefined): boolean {
  return standing !== undefined && standing.status !== "passed" && !isOpen(standing);
}

function isOpen({ status, asking }: Standing): boolean {
  return status === "queued" || status === "running" || asking === true;
}

interface Ended {
  readonly status: string;
  readonly reason?: Reason | null;
}

/** A task that used up its own budget has failed. One that ran into the pilot's cap is not at fault. */
export function hasFailed(task: Ended, pilotId: string): boolean {
  return task.status === "failed" || (task.reason?.code === "budget" && !hitCapOf(pilotId, task));
}

function hitCapOf(pilotId: string, { reason }: Ended): boolean {
  return reason?.code === "budget" && reason.message.includes(pilotId);
}

/** Why no more should be spent for now, if there is a reason. */
export function reasonToStop(entries: readonly Entry[], standings: Standings, pilotId: string) {
  const all = [...standings.values()];
  const passed = all.filter(({ status }) => status === "passed").length;
  let refusals = 0;
  for (const { task, settled } of entries) {
    const standing = standings.get(task.id);
    if (settled || !standing?.reason) continue;
    const { code, message, isolated } = standing.reason;
    // A model that cannot cope with most tasks is as good as blocked, and each try costs money.
    if (isolated && ++refusals < Math.max(threshold.minJudged, passed + 1)) continue;
    if (code === "provider" || hitCapOf(pilotId, standing)) return block(code, `${task.id}: ${message}`);
  }
  const judged = passed + all.filter((standing) => hasFailed(standing, pilotId)).length;
  const goesBadly = judged >= threshold.minJudged && passed / judged < threshold.minSuccessRate;
  return goesBadly && all.some(isOpen)
    ? fail(BELOW_THRESHOLD, `Only ${passed} of ${judged} judged tasks passed, so the rest were held back.`)
    : undefined;
}

/** How a batch with nothing left to do ends, unless every task has passed. */
export function shortfall(standings: Standings, pilotId: string): Halt | undefined {
  const unpassed = [...standings].filter(([, { status }]) => status !== "passed");
  const failed = unpassed.filter(([, task]) => task.status === "cancelled" || hasFailed(task, pilotId));
  const [cause] = failed.length > 0 ? failed : unpassed;
  if (!cause) return undefined;
  const message = `${unpassed.length} of ${standings.size} tasks did not pass.`;
  return (failed.length > 0 ? fail : block)(cause[1].reason?.code ?? "dependency", message);
}

/** The queued tasks whose prerequisites have passed. Side by side, those that head the longest chains go first. */
export function readyEntries(entries: readonly Entry[], standings: Standings, concurrency: number): Entry[] {
  const ready = entries.filter(
    ({ task }) =>
      standings.get(task.id)?.status === "queued" &&
      task.dependsOn.every((id) => (standings.get(id)?.status ?? "passed") === "passed"),
  );
  if (concurrency === 1) return ready;
  const chains = new Map<string, number>();
  const chainOf = (id: string) => chains.get(id) ?? 0;
  for (const { task } of entries.toReversed()) {
    for (const id of task.dependsOn) chains.set(id, Math.max(chainOf(id), chainOf(task.id) + 1));
  }
  return ready.sort((a, b) => chainOf(b.task.id) - chainOf(a.task.id));
}
