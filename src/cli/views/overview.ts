import type { Overview } from "../../client/overview.ts";
import { dollars, table } from "../text.ts";
import { elapsed } from "./run.ts";

export function describeOverview({ counts, runs, queues, workers, pauses }: Overview): string {
  const runRows = runs.map(({ runId, status, step, reason, spentUsd, updatedAt, title, workflow }) => [
    runId,
    reason && status !== "cancelled" ? `${status} (${reason.code})` : status,
    status === "passed" ? "" : step,
    dollars(spentUsd),
    `${elapsed(Date.now() - updatedAt)} ago`,
    (title ?? workflow).slice(0, 60),
  ]);
  const queueRows = queues.map(
    ({ name, waiting, active, delayed, workers, waitingSince, paused, pausedBy }) => [
      ...[name, waiting, active, delayed, workers].map(String),
      waitingSince === null ? "" : elapsed(Date.now() - waitingSince),
      paused ? `paused${pausedBy ? ` by ${pausedBy}` : ""}` : "",
    ],
  );
  const standstills = runs.flatMap(({ runId, standstill }) =>
    standstill ? `${runId}: ${standstill.sentence}` : [],
  );
  const totals = Object.entries(counts).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  return [
    runs.length > 0
      ? `${table([["RUN", "STATUS", "STEP", "KNOWN COST", "CHANGED", "TITLE"], ...runRows])}\n${totals.join(", ")}`
      : "No runs yet. Start one with `greenbranch run TASK`.",
    standstills.join("\n"),
    table([["QUEUE", "WAITING", "ACTIVE", "DELAYED", "WORKERS", "OLDEST", ""], ...queueRows]),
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
