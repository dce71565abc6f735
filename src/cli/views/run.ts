import prettyMs from "pretty-ms";
import { type Delivery, deliveryOf } from "../../client/delivery-facts.ts";
import { isTaskRun } from "../../client/lookup.ts";
import { isPilotRun } from "../../client/pilot-summary.ts";
import type { RunResult } from "../../client/result.ts";
import type { RunUpdate } from "../../client/watch.ts";
import { isSettled, type RunState } from "../../core/state.ts";
import { summarizeVerdict } from "../../gates/report.ts";
import type { Repository } from "../../workspace/types.ts";
import { counted, describeCost, shellWord, table } from "../text.ts";

const MAX_FILES_SHOWN = 15;

export function elapsed(ms: number): string {
  return prettyMs(Math.max(1000, ms), { secondsDecimalDigits: 0 });
}

/** Step, iteration, time and cost, on one line. */
export function progressLine({ run, result }: RunUpdate): string {
  const iteration = run.visits.implement ?? result.iterations.length;
  return [
    `${result.taskId ?? result.runId} ${result.status}: ${result.steps.join(" + ")}`,
    iteration > 0 && `iteration ${iteration}${result.maxIterations ? ` of ${result.maxIterations}` : ""}`,
    elapsed(result.durationMs),
    describeCost(result.usage),
    result.status === "waiting" && result.waitingFor,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** How a run stands, what it has made, and what to type next. */
export async function describeRun({ run, result }: RunUpdate, repository: Repository): Promise<string> {
  const { reason, usage, iterations } = result;
  const totals = [counted(usage.modelCalls, "model call"), describeCost(usage), elapsed(result.durationMs)];
  const next = nextCommand(run, result);
  const where = isSettled(result.status) ? "" : ` at ${result.steps.join(" + ")}`;
  return [
    `${result.taskId ?? result.runId} ${result.status}${reason ? ` (${reason.code})` : where}: ${totals.join(", ")}`,
    reason?.message ?? result.waitingFor,
    iterations
      .map((iteration, index) => {
        const verdict = summarizeVerdict({ ...iteration, unclear: false });
        return `  ${index + 1}. ${verdict}${iteration.rejected ? `; sent back by ${iteration.rejected.by}` : ""}`;
      })
      .join("\n"),
    await describeBranch(result, repository),
    describeDelivery(deliveryOf(run)),
    !isTaskRun(run) && result.output !== null && JSON.stringify(result.output, null, 2),
    next && `Next: ${next}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

async function describeBranch({ branch, baseCommit, commit }: RunResult, repository: Repository) {
  if (!baseCommit || !commit) return undefined;
  // Another machine may have made the commit.
  const files = (await repository.resolve(commit))
    ? (await repository.diffStat(baseCommit, commit)).files
    : [];
  const rows = files
    .slice(0, MAX_FILES_SHOWN)
    .map(({ path, added, removed }) => [`  ${path}`, `+${added} -${removed}`]);
  const more = files.length > MAX_FILES_SHOWN ? `\n  and ${files.length - MAX_FILES_SHOWN} more` : "";
  return `Branch ${branch}\n${table(rows)}${more}`.trimEnd();
}

export function describeDelivery(delivery: Delivery | null): string | undefined {
  if (!delivery) return undefined;
  if (delivery.error) return `Not delivered: ${delivery.error}`;
  return delivery.pullRequest ? `Pull request: ${delivery.pullRequest}` : "Pushed.";
}

/** The command that continues a run. */
export function runCommand(run: RunState): string {
  return `greenbranch run ${shellWord(isTaskRun(run) && run.input.plan !== null ? run.input.task.id : run.id)}`;
}

/** It names the visit, so that repeating it from the shell's history cannot answer the run's next question. */
export function answerCommand(verb: "approve" | "reject", { id, visit }: RunState): string {
  return `greenbranch ${verb} ${id} --visit ${visit.id}`;
}

function nextCommand(run: RunState, result: RunResult): string | undefined {
  const retry = `${runCommand(run)} --retry`;
  if (result.status === "passed") {
    return isTaskRun(run)
      ? `git diff ${shellWord(`${run.input.base.name}...${run.input.branch}`)}`
      : undefined;
  }
  if (!run.ending) {
    if (!result.reason) return runCommand(run);
    if (result.reason.code === "handoff") return "greenbranch handoff status";
    const answer = `${answerCommand("approve", run)}   (or: ${answerCommand("reject", run)} --notes "...")`;
    return result.reason.code === "approval" ? answer : undefined;
  }
  switch (result.reason?.code) {
    case "gate-weakened":
      return `${answerCommand("approve", run)}   (if the task needs this; otherwise mend the branch and: ${retry})`;
    case "max-iterations":
      return `${retry} --max-iterations ${result.iterations.length + 2}`;
    case "budget":
      return `${retry} ${higherCap(result.budget)}`;
    default:
      return retry;
  }
}

export function higherCap({ maxCostUsd }: { maxCostUsd: number | null }): string {
  return `--max-cost ${Math.ceil((maxCostUsd ?? 0) * 2)}`;
}

export function inBackground(run: RunState): string {
  const next = isPilotRun(run) ? `status ${run.id} --watch` : `logs ${run.id} -f`;
  return `${run.id} goes on in the background.\n\nNext: greenbranch ${next}`;
}
