import type { Overview } from "../../client/overview.ts";
import { dollars, table } from "../text.ts";
import { elapsed } from "./run.ts";

export function describeOverview({ counts, runs, queues, workers, pauses }: Overview): string {
  const runRows = runs.map(({ runId, status, reason, spentUsd, updatedAt, title, workflow }) => [
    runId,
    reason && status !== "cancelled" ? `${status} (${reason.code})` : status,
    dollars(spentUsd),
    `${elapsed(Date.now() - updatedAt)} ago`,
    (title ?? workflow).slice(0, 60),
  ]);
  const queueRows = queues.map(({ name, waiting, active, delayed }) => {
    const serving = workers.filter(({ concurrency }) => name in concurrency).length;
    return [name, waiting, active, delayed, serving].map(String);
  });
  const totals = Object.entries(counts).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  return [
    runs.length > 0
      ? `${table([["RUN", "STATUS", "COST", "CHANGED", "TITLE"], ...runRows])}\n${totals.join(", ")}`
      : "No runs yet. Start one with `greenbranch run TASK`.",
    table([["QUEUE", "WAITING", "ACTIVE", "DELAYED", "WORKERS"], ...queueRows]),
    workers
      .map(
        ({ id, host, pid, onlyRun }) =>
          `Worker ${id} on ${host}, pid ${pid}${onlyRun ? `, for ${onlyRun}` : ""}`,
      )
      .join("\n"),
    pauses.map(({ until, why }) => `Paused for ${elapsed(until - Date.now())} more: ${why}`).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
