import { SetupError } from "../core/errors.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import type { Overrides } from "../steps/assignment.ts";
import { approveRun, rejectRun } from "./approvals.ts";
import { ensureWorker } from "./background.ts";
import { cancelRun, pauseRun, resumeRun } from "./control.ts";
import { publishAny } from "./follow.ts";
import { requireRun } from "./lookup.ts";
import type { RunRow } from "./overview.ts";
import { submitPilot } from "./pilot.ts";
import { type Project, withTodaysConfig } from "./project.ts";
import { retryRun } from "./retry-run.ts";
import { submitTask } from "./submit.ts";

export { SetupError };

export const actions = ["approve", "reject", "retry", "resume", "work", "pause", "cancel"] as const;
export type Action = (typeof actions)[number];

type Limits = Pick<Overrides, "maxCostUsd" | "maxIterations">;

interface ActionRequest extends Limits {
  readonly notes?: string;
  /** As the person saw it. An answer is refused if the run has moved on since. */
  readonly visitId?: number;
}

export interface Acted {
  readonly runId: string;
  /** What the person should know, such as why no worker was started. */
  readonly notes: readonly string[];
}

/** What is worth offering. Each action still makes its own checks. */
export function actionsOpenTo({ status, reason, ended, standstill }: RunRow, hasCode: boolean): Action[] {
  const asks = reason?.code === "approval" || reason?.code === "gate-weakened";
  const open: Record<Action, boolean> = {
    approve: asks,
    reject: asks || (ended && hasCode),
    retry: ended && status !== "passed",
    resume: status === "paused",
    work: standstill?.cause === "no-worker",
    pause: !isSettled(status),
    cancel: !ended || status === "blocked",
  };
  return actions.filter((action) => open[action]);
}

export function actOn(
  project: Project,
  name: string,
  action: Action,
  request: ActionRequest,
): Promise<Acted> {
  const { notes = "", visitId, ...overrides } = request;
  return unattended(project, async (noting) => {
    const run = await requireRun(noting, name);
    const does: Record<Action, () => Promise<RunState>> = {
      approve: () => approveRun(noting, run, { notes, visitId }),
      reject: async () => rejectRun(await withTodaysConfig(noting), run, { notes, visitId }),
      retry: async () => retryRun(await withTodaysConfig(noting), run, overrides),
      resume: () => resumeRun(noting, run),
      work: async () => run,
      pause: () => pauseRun(noting, run),
      cancel: () => cancelRun(noting, run),
    };
    return does[action]();
  });
}

export function startTask(project: Project, task: string, overrides: Limits): Promise<Acted> {
  return unattended(project, async (noting) =>
    submitTask(await withTodaysConfig(noting), task, { overrides }),
  );
}

export function startPilot(project: Project, tasks: readonly string[], overrides: Limits): Promise<Acted> {
  return unattended(project, async (noting) =>
    submitPilot(await withTodaysConfig(noting), tasks, { overrides }),
  );
}

/** Acts as a command would, and leaves a run that can go on to a background worker. */
async function unattended(project: Project, act: (noting: Project) => Promise<RunState>): Promise<Acted> {
  const notes: string[] = [];
  const noting = { ...project, note: (note: string) => void notes.push(note) };
  const run = await act(noting);
  await publishAny(noting, run);
  if (!isSettled(statusOf(run))) await ensureWorker(noting, run);
  return { runId: run.id, notes };
}
