import { stepAnsweredEarly } from "../client/answers.ts";
import { type AnswerOptions, approveRun, type Rejection, rejectRun } from "../client/approvals.ts";
import { ensureWorker } from "../client/background.ts";
import { publishAny, publishRun } from "../client/follow.ts";
import { requireRun } from "../client/lookup.ts";
import type { Project } from "../client/project.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import type { Cli } from "./cli.ts";
import { markApproved, refuseRepeatedApproval } from "./repeated-approval.ts";
import { inBackground } from "./views/run.ts";

/** Does something to a run and says how it then stands. If that lets it go on, it goes on in the background. */
export async function act(
  cli: Cli,
  project: Project,
  name: string,
  action: (project: Project, run: RunState) => Promise<RunState>,
): Promise<void> {
  await announce(cli, project, await action(project, await requireRun(project, name)));
}

export async function approve(
  cli: Cli,
  project: Project,
  name: string,
  options: AnswerOptions,
): Promise<void> {
  const before = await requireRun(project, name);
  if (options.step === undefined && options.visitId === undefined) refuseRepeatedApproval(project, before);
  const run = await approveRun(project, before, options);
  await markApproved(project, run.id);
  await announceAnswer(cli, project, before, run);
}

export async function reject(cli: Cli, project: Project, name: string, options: Rejection): Promise<void> {
  const before = await requireRun(project, name);
  await announceAnswer(cli, project, before, await rejectRun(project, before, options));
}

/** A run that has yet to reach the approval keeps whichever worker it has. */
async function announceAnswer(cli: Cli, project: Project, before: RunState, run: RunState): Promise<void> {
  const step = run.signals.length > before.signals.length ? stepAnsweredEarly(run) : undefined;
  if (step === undefined) return announce(cli, project, run);
  const { result } = await publishRun(project, run.id);
  cli.print(result, () => `Your answer is kept until ${run.id} reaches "${step}".`);
}

async function announce(cli: Cli, project: Project, run: RunState): Promise<void> {
  const report = await publishAny(project, run);
  const goesOn = !isSettled(statusOf(run)) && (await ensureWorker(project, run));
  cli.print(report, () => (goesOn ? inBackground(run) : `${run.id} is ${report.status}.`));
}
