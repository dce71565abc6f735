import { SetupError } from "../core/errors.ts";
import { latestIn, type RunState } from "../core/state.ts";
import { FindingsApproved, Head, Judged, Rejected } from "../steps/facts.ts";
import { answer, movedOn } from "./answers.ts";
import { isTaskRun, stepOfKind, type TaskRun } from "./lookup.ts";
import type { Project } from "./project.ts";
import { retryChanges } from "./retry.ts";
import { redactorOf } from "./secrets.ts";

const MAX_NOTES_LENGTH = 20_000;

export interface AnswerOptions {
  readonly notes?: string;
  /** The approval step that is meant, where the run has several. */
  readonly step?: string;
  /** The `visitId` of the result that the person saw. If the run has moved on since, the answer is refused. */
  readonly visitId?: number;
}

export interface Rejection extends AnswerOptions {
  readonly notes: string;
}

/** Approves what the run waits for, or will. After a weakened gate, it accepts the findings. */
export async function approveRun(
  project: Project,
  run: RunState,
  options: AnswerOptions = {},
): Promise<RunState> {
  const notes = await checkedNotes(project, run, options);
  if (!run.ending) return answer(project, run, { approved: true, notes }, options.step);
  if (run.ending.reason?.code !== "gate-weakened" || options.step !== undefined) {
    throw new SetupError(`${run.id} has nothing to approve: it is ${run.ending.status}.`);
  }
  const found = latestIn(run, Judged)?.verdict.findings.map(({ id }) => id) ?? [];
  const ids = [...(latestIn(run, FindingsApproved)?.ids ?? []), ...found];
  return project.engine.retry(run.id, project.user, { facts: [FindingsApproved({ ids })] });
}

/** Rejects what the run waits for. A task's run that has ended, even as passed, goes back to its executor. */
export async function rejectRun(project: Project, run: RunState, options: Rejection): Promise<RunState> {
  const notes = await checkedNotes(project, run, options);
  if (!notes) throw new SetupError("A rejection needs notes that say what to change.");
  if (!run.ending) return answer(project, run, { approved: false, notes }, options.step);

  const head = latestIn(run, Head);
  const from = stepOfKind(project, run, "editor");
  if (!isTaskRun(run) || !head || from === undefined || options.step !== undefined) {
    throw new SetupError(
      `${run.id} has nothing to reject: it is ${run.ending.status}, with no work to send back.`,
    );
  }
  await checkStillOpen(project, run, head);
  const { facts = [], ...changes } = await retryChanges(project, run, {});
  const rejected = Rejected({ by: project.user, notes, iteration: head.iteration, byPerson: true });
  const retried = await project.engine.retry(run.id, project.user, {
    ...changes,
    ...(!changes.restart && { from, pastLimit: true }),
    facts: [...facts, rejected],
  });
  // A retry that came first leaves this one with nothing to do.
  if (latestIn(retried, Rejected)?.notes !== notes) throw movedOn(run);
  return retried;
}

async function checkedNotes(
  project: Project,
  run: RunState,
  { notes = "", visitId = run.visit.id }: AnswerOptions,
): Promise<string> {
  if (visitId !== run.visit.id) throw movedOn(run);
  if (notes.length > MAX_NOTES_LENGTH)
    throw new SetupError(`Notes may have at most ${MAX_NOTES_LENGTH} characters.`);
  return (await redactorOf(project)).redact(notes.trim());
}

async function checkStillOpen({ engine, repository }: Project, run: TaskRun, head: Head): Promise<void> {
  const { base, branch, task } = run.input;
  if (!(await engine.isLatest(run)))
    throw new SetupError(`A newer run of ${task.id} has replaced ${run.id}.`);
  const [tip, commit] = await Promise.all([repository.resolve(base.name), repository.resolve(head.commit)]);
  if (tip && commit && head.earlier.length > 0 && (await repository.isAncestor(commit, tip))) {
    throw new SetupError(`${branch} is already merged into ${base.name}. Run your notes as a new task.`);
  }
}
