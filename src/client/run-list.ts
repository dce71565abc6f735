import type { RunStatus } from "../core/context.ts";
import { isSettled } from "../core/state.ts";
import { runStatuses } from "../engine/listing.ts";
import type { RunSummary } from "../engine/summary.ts";
import { currentRows, type RunRow } from "./overview.ts";
import type { Project } from "./project.ts";
import { capacityOf } from "./queues.ts";

export { type RunStatus, runStatuses };

export interface RunQuery {
  /** Any of these. */
  readonly status?: readonly RunStatus[];
  readonly workflow?: string;
  /** Words that must all occur in the title, the id or the reason's code. */
  readonly search?: string;
  readonly offset: number;
  readonly limit: number;
}

export interface RunPage {
  readonly runs: readonly RunRow[];
  /** How many match. */
  readonly total: number;
  /** Every workflow that has a run. */
  readonly workflows: readonly string[];
}

export async function searchRuns(project: Project, query: RunQuery): Promise<RunPage> {
  const { status, workflow, search = "", offset, limit } = query;
  const [all, capacity] = await Promise.all([project.engine.listing.all(), capacityOf(project)]);
  const words = search.toLowerCase().match(/\S+/g) ?? [];
  const found = all.filter(
    (run) =>
      (!status || status.includes(run.status)) &&
      (!workflow || run.workflow === workflow) &&
      words.every((word) =>
        `${run.title ?? ""} ${run.runId} ${run.reason?.code ?? ""}`.toLowerCase().includes(word),
      ),
  );
  return {
    runs: await currentRows(project, capacity, found.slice(offset, offset + limit)),
    total: found.length,
    workflows: [...new Set(all.map((run) => run.workflow))].sort(),
  };
}

export interface Day {
  /** Local midnight. */
  readonly start: number;
  readonly passed: number;
  /** Ended as failed or blocked. */
  readonly unpassed: number;
  readonly spentUsd: number;
}

export interface Trends {
  /** The oldest first. A run counts on the day of its last change. */
  readonly days: readonly Day[];
  /** By every stored run. */
  readonly spentUsd: number;
}

const DAYS_SHOWN = 14;

export async function trendsOf(project: Project): Promise<Trends> {
  const runs = await ownWork(project);
  const today = new Date(new Date().setHours(0, 0, 0, 0));
  const days = Array.from({ length: DAYS_SHOWN }, (_, index) => {
    const start = new Date(today).setDate(today.getDate() - (DAYS_SHOWN - 1 - index));
    return { start, passed: 0, unpassed: 0, spentUsd: 0 };
  });
  let spentUsd = 0;
  for (const run of runs) {
    spentUsd += run.spentUsd;
    const day = days.findLast(({ start }) => start <= run.updatedAt);
    if (!day) continue;
    day.spentUsd += run.spentUsd;
    if (isJudged(run)) day[run.status === "passed" ? "passed" : "unpassed"]++;
  }
  return {
    days: days.map((day) => ({ ...day, spentUsd: rounded(day.spentUsd) })),
    spentUsd: rounded(spentUsd),
  };
}

/** A run that only oversees others, such as a pilot, would count their outcomes and spending twice. */
async function ownWork(project: Project): Promise<RunSummary[]> {
  const [all, capacity] = await Promise.all([project.engine.listing.all(), capacityOf(project)]);
  const parents = new Set(all.map(({ parentId }) => parentId));
  const [settled, underWay]: [RunSummary[], RunSummary[]] = [[], []];
  for (const run of all) {
    if (run.workflow !== "pilot" && !parents.has(run.runId))
      (isSettled(run.status) ? settled : underWay).push(run);
  }
  return settled.concat(await currentRows(project, capacity, underWay));
}

/** How a handoff or a review ends is somebody's decision, and says nothing of the work that greenbranch does. */
function isJudged({ ended, status, workflow }: RunSummary): boolean {
  return ended && status !== "cancelled" && workflow !== "handoff" && workflow !== "review";
}

function rounded(usd: number): number {
  return Number(usd.toFixed(6));
}
