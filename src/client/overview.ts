import type { RunStatus } from "../core/context.ts";
import { isSettled } from "../core/state.ts";
import { type RunSummary, summarize } from "../engine/summary.ts";
import type { Project } from "./project.ts";
import { type Capacity, capacityOf } from "./queues.ts";
import { type Standstill, standstillOf } from "./standstill.ts";

export interface RunRow extends RunSummary {
  /** Set for a run that is under way but not moving. */
  readonly standstill?: Standstill | null;
}

export interface Overview extends Capacity {
  readonly counts: Readonly<Record<RunStatus, number>>;
  /** The newest first. */
  readonly runs: readonly RunRow[];
}

export async function overviewOf(project: Project, limit = 20): Promise<Overview> {
  const { engine } = project;
  const [counts, runs, capacity] = await Promise.all([
    engine.countRuns(),
    engine.list({ limit }),
    capacityOf(project),
  ]);
  return { counts, runs: await currentRows(project, capacity, runs), ...capacity };
}

/** A summary is written when the status changes, so one of a run under way lags in step and cost. */
export function currentRows(
  { engine }: Project,
  capacity: Capacity,
  summaries: readonly RunSummary[],
): Promise<RunRow[]> {
  return Promise.all(
    summaries.map(async (summary): Promise<RunRow> => {
      const run = isSettled(summary.status) ? undefined : await engine.find(summary.runId);
      if (!run) return summary;
      const standstill = await standstillOf(engine, capacity, run);
      const row = { ...summarize(run), standstill };
      // A run that waits for its branches is doing whatever they are.
      return row.status === "waiting" && !standstill ? { ...row, status: "running" } : row;
    }),
  );
}
