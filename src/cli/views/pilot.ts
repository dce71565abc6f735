import { firstLine } from "../../client/first-line.ts";
import type { PlannedTask } from "../../client/pilot-preview.ts";
import { hasSettled, type PilotSummary, type PilotTask } from "../../client/pilot-summary.ts";
import { counted, describeCost, dollars, shellWord, table } from "../text.ts";
import { describeDelivery, elapsed, higherCap } from "./run.ts";

/** A live table that is taller than the terminal cannot be redrawn. */
const MAX_LIVE_ROWS = 15;
const MAX_REASON_LENGTH = 200;

/** The live table. Of a long plan it shows the tasks at work. */
export function pilotProgress(summary: PilotSummary): string {
  const { tasks } = summary;
  const atWork = tasks.filter(
    ({ runId, status }) => runId && ["queued", "running", "waiting"].includes(status),
  );
  const shown = tasks.length <= MAX_LIVE_ROWS ? tasks : atWork.slice(0, MAX_LIVE_ROWS);
  return `${table(shown.map(rowOf))}\n${headline(summary)}`;
}

/** How a pilot stands, whether its branches go together, and what to type next. */
export function describePilot(summary: PilotSummary): string {
  return [
    headline(summary),
    summary.reason?.message,
    table(summary.tasks.map(rowOf)),
    summary.tasks.flatMap(notesOn).join("\n"),
    describeRehearsal(summary),
    nextCommand(summary),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describePreview(tasks: readonly PlannedTask[]): string {
  const rows = tasks
    .toSorted((a, b) => (a.wave ?? tasks.length + 1) - (b.wave ?? tasks.length + 1))
    .map(({ wave, status, taskId, title, dependsOn, reason }) => {
      const note = reason ? gist(reason.message) : dependsOn.length > 0 && `after ${dependsOn.join(", ")}`;
      return [wave === null ? status : `wave ${wave}`, taskId, note ? `${title} (${note})` : title];
    });
  const toRun = tasks.filter(({ wave }) => wave !== null).length;
  return `${table(rows)}\n\n${counted(toRun, "task")} would run. Nothing was started.`;
}

function headline(summary: PilotSummary): string {
  const { runId, status, step, passed, total, usage, durationMs } = summary;
  const others = (["failed", "blocked", "skipped"] as const).flatMap((name) =>
    summary[name] > 0 ? `${summary[name]} ${name}` : [],
  );
  const counts = [`${passed} of ${total} passed`, ...others, describeCost(usage), elapsed(durationMs)];
  return `${runId} ${status}${hasSettled(summary) ? "" : ` at ${step}`}: ${counts.join(", ")}`;
}

function rowOf({
  taskId,
  status,
  runId,
  steps,
  iterations,
  costUsd,
  durationMs,
  branch,
  commit,
  title,
  waitingFor,
}: PilotTask) {
  const isAtWork = status === "running" || status === "waiting";
  const figures = runId
    ? [counted(iterations, "iteration"), dollars(costUsd), elapsed(durationMs)]
    : ["", "", ""];
  const about = (status === "waiting" && waitingFor) || (commit && branch) || title;
  return [`  ${taskId}`, isAtWork ? steps.join(" + ") : status, ...figures, gist(about)];
}

function notesOn({ taskId, reason, delivery }: PilotTask): string[] {
  const why = reason && reason.code !== "not-started" && `(${reason.code}) ${gist(reason.message)}`;
  return [why, describeDelivery(delivery)].flatMap((note) => (note ? `${taskId}: ${note}` : []));
}

function describeRehearsal({ rehearsal, mergeOrder }: PilotSummary): string | undefined {
  if (!rehearsal) return undefined;
  const failing = rehearsal.gates.filter(({ passed }) => !passed).map(({ name }) => name);
  const verdict =
    failing.length === 0
      ? `these branches pass the gates together${rehearsal.green ? "" : ", but NOT all could be merged"}`
      : `these branches are NOT green together (${failing.join(", ")} on ${rehearsal.commit.slice(0, 12)})`;
  return [
    `Merge rehearsal: ${mergeOrder.length > 0 ? `merged in this order, ${verdict}` : "no branch merges"}.`,
    ...mergeOrder.map((branch) => `  ${branch}`),
    ...rehearsal.conflicts.map(
      ({ taskId, branch, files }) =>
        `${branch} conflicts in ${files.join(", ")}. Once the others are merged: greenbranch rebase ${shellWord(taskId)}`,
    ),
  ].join("\n");
}

function nextCommand(summary: PilotSummary): string | undefined {
  const { status, runId, reason, budget, tasks } = summary;
  // A rehearsal's reason says what to do, and a retry alone would change nothing.
  if (status === "passed" || reason?.code === "rehearsal") return undefined;
  if (status === "paused") return `Next: greenbranch resume ${runId}`;
  if (!hasSettled(summary)) return `Next: greenbranch status ${runId} --watch`;
  const asking = tasks.find((task) => task.reason?.code === "approval");
  if (asking) return `Next: greenbranch approve ${shellWord(asking.taskId)}`;
  // The pilot's --max-cost does not raise a task's own cap.
  const spent = tasks.find((task) => task.status === "failed" && task.reason?.code === "budget");
  if (spent?.runId) return `Next: greenbranch run ${spent.runId} --retry ${higherCap(spent)}`;
  const used = tasks.flatMap((task) => (task.reason?.code === "max-iterations" ? task.iterations : []));
  const isSpent = status === "blocked" && reason?.code === "budget";
  return [
    "Next: greenbranch pilot --retry",
    used.length > 0 && `--max-iterations ${Math.max(...used) + 2}`,
    isSpent && higherCap(budget),
  ]
    .filter(Boolean)
    .join(" ");
}

function gist(text: string): string {
  return firstLine(text).slice(0, MAX_REASON_LENGTH);
}
