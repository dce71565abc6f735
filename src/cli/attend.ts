import { detach } from "../client/background.ts";
import { followRun, publishRun } from "../client/follow.ts";
import { isTaskRun } from "../client/lookup.ts";
import type { Project } from "../client/project.ts";
import type { RunUpdate } from "../client/watch.ts";
import type { RunStatus } from "../core/context.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import { type Cli, exitCodes } from "./cli.ts";
import { liveDisplay } from "./live.ts";
import { formatLogLine } from "./views/log.ts";
import { describeRun, progressLine, runCommand } from "./views/run.ts";

export function exitCodeOf(status: RunStatus): number {
  if (status === "passed") return exitCodes.passed;
  if (status === "failed" || status === "cancelled") return exitCodes.failed;
  return isSettled(status) ? exitCodes.blocked : exitCodes.interrupted;
}

/** Sees a run through: in this terminal, or in the background. */
export async function attend(
  cli: Cli,
  project: Project,
  run: RunState,
  { detach: detached = false, worker = true } = {},
): Promise<void> {
  if (detached && !isSettled(statusOf(run))) {
    const { result } = await publishRun(project, run.id);
    await detach(project, run.id, { worker });
    return cli.print(
      result,
      () => `${run.id} goes on in the background.\n\nNext: greenbranch logs ${run.id} -f`,
    );
  }

  const update = await showProgress(cli, project, run, worker);
  const { result } = update;
  cli.exitCode = exitCodeOf(result.status);
  if (!isSettled(result.status)) {
    const command = isTaskRun(run) ? runCommand(run) : `greenbranch resume ${run.id}`;
    cli.say(`Interrupted. Nothing is lost. To continue: ${command}`);
    return cli.print(result, () => "");
  }
  const text = cli.flags.json ? "" : await describeRun(update, project.repository);
  cli.print(result, () => `\n${text}`);
}

async function showProgress(cli: Cli, project: Project, run: RunState, work: boolean): Promise<RunUpdate> {
  const live = liveDisplay(cli);
  // What happened before this command joined is in `greenbranch logs`.
  const since = isSettled(statusOf(run)) ? Infinity : run.updatedAt;
  const onUpdate = (update: RunUpdate) => {
    for (const line of update.lines) {
      if (line.time >= since && (line.level !== "debug" || cli.flags.debug)) cli.say(formatLogLine(line));
    }
    live.show(progressLine(update));
  };
  return followRun(project, run, { work, onUpdate, signal: cli.catchInterrupt() }).finally(() =>
    live.close(),
  );
}
