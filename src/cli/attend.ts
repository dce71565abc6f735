import { detach } from "../client/background.ts";
import { type Delivery, deliveryOf } from "../client/delivery-facts.ts";
import { followPilot, followRun, publishAny } from "../client/follow.ts";
import { hasSettled, isPilotRun, type PilotSummary } from "../client/pilot-summary.ts";
import type { Project } from "../client/project.ts";
import type { RunUpdate } from "../client/watch.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import { type Cli, exitCodes } from "./cli.ts";
import { liveDisplay } from "./live.ts";
import { noteShown } from "./repeated-approval.ts";
import { formatLogLine } from "./views/log.ts";
import { describePilot, pilotProgress } from "./views/pilot.ts";
import { describeRun, inBackground, progressLine, runCommand } from "./views/run.ts";

/** Work that passed but could not be sent where it was asked to go needs a person. */
function exitCodeOf(
  cli: Cli,
  status: PilotSummary["status"],
  deliveries: readonly (Delivery | null)[],
): number {
  if (status === "passed") {
    // An interrupt may have come between the pass and the push.
    if (cli.interrupted) return exitCodes.interrupted;
    return deliveries.some((sent) => sent?.error) ? exitCodes.blocked : exitCodes.passed;
  }
  if (status === "failed" || status === "cancelled" || status === "stopped") return exitCodes.failed;
  return isSettled(status) ? exitCodes.blocked : exitCodes.interrupted;
}

/** Sees a run through: in this terminal, or in the background. What is not `watched` is printed to no person. */
export async function attend(
  cli: Cli,
  project: Project,
  run: RunState,
  { detach: detached = false, worker = true, watched = true } = {},
): Promise<void> {
  if (detached && !isSettled(statusOf(run))) {
    const report = await publishAny(project, run);
    await detach(project, run.id, { worker });
    return cli.print(report, () => inBackground(run));
  }
  if (isPilotRun(run)) {
    const { tasks } = await attendPilot(cli, project, run, worker);
    return noteShown(project, watched ? tasks : []);
  }

  const update = await showProgress(cli, project, run, worker);
  const { result } = update;
  cli.exitCode = exitCodeOf(cli, result.status, [deliveryOf(update.run)]);
  if (!isSettled(result.status)) {
    cli.say(`Interrupted. Nothing is lost. To continue: ${runCommand(run)}`);
    return cli.print(result, () => "");
  }
  const text = cli.flags.json ? "" : await describeRun(update, project.repository);
  cli.print(result, () => `\n${text}`);
  await noteShown(project, watched ? [result] : []);
}

async function showProgress(cli: Cli, project: Project, run: RunState, work: boolean): Promise<RunUpdate> {
  const live = await liveDisplay(cli);
  const onUpdate = (update: RunUpdate) => {
    for (const line of newLines(cli, run, update)) cli.say(formatLogLine(line));
    live.show(progressLine(update));
  };
  return followRun(project, run, { work, onUpdate, signal: cli.catchInterrupt() }).finally(() =>
    live.close(),
  );
}

async function attendPilot(cli: Cli, project: Project, run: RunState, work: boolean): Promise<PilotSummary> {
  const live = await liveDisplay(cli);
  const onUpdate = (update: RunUpdate) => {
    for (const line of newLines(cli, run, update)) {
      // The table shows each step, so above it go only faults and endings.
      if (live.drawn && !cli.flags.debug && line.level !== "warn" && line.msg !== "passed") continue;
      cli.say(`${update.result.taskId ?? "pilot"}  ${formatLogLine(line)}`);
    }
  };
  const { summary } = await followPilot(project, run, {
    work,
    onUpdate,
    onSummary: (now) => live.show(pilotProgress(now)),
    signal: cli.catchInterrupt(),
  }).finally(() => live.close());

  cli.exitCode = exitCodeOf(
    cli,
    summary.status,
    summary.tasks.map(({ delivery }) => delivery),
  );
  if (!hasSettled(summary)) cli.say("Interrupted. Nothing is lost. To continue, repeat the command.");
  cli.print(summary, () => (hasSettled(summary) ? `\n${describePilot(summary)}` : ""));
  return summary;
}

/** What happened before this command joined the run is in `greenbranch logs`. */
function newLines(cli: Cli, joined: RunState, { lines }: RunUpdate) {
  const since = isSettled(statusOf(joined)) ? Infinity : joined.updatedAt;
  return lines.filter(({ time, level }) => time >= since && (level !== "debug" || cli.flags.debug));
}
