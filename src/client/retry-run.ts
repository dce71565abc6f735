import { SetupError } from "../core/errors.ts";
import { type RunState, statusOf } from "../core/state.ts";
import type { Overrides } from "../steps/assignment.ts";
import { continueInputRun } from "./inputs.ts";
import { isTaskRun } from "./lookup.ts";
import { isPilotRun } from "./pilot-summary.ts";
import { submitPilot } from "./pilot.ts";
import type { Project } from "./project.ts";
import { canRetry } from "./retry.ts";
import { submitTask } from "./submit.ts";
import { planFileOf } from "./tasks.ts";

/** Continues any run that has failed, is blocked or was cancelled, as `--retry` would. */
export async function retryRun(
  project: Project,
  run: RunState,
  overrides: Overrides = {},
): Promise<RunState> {
  if (!canRetry(run)) {
    throw new SetupError(`There is nothing to retry: ${run.id} is ${statusOf(run)}.`);
  }
  if (!(await project.engine.isLatest(run)))
    throw new SetupError(`${run.id} has been replaced by a later run.`);
  if (isTaskRun(run)) {
    return submitTask(project, run.id, { retry: true, overrides, plan: planFileOf(project, run.input.plan) });
  }
  if (isPilotRun(run)) return submitPilot(project, [], { retry: true, overrides });
  return continueInputRun(project, run, { retry: true, overrides });
}
