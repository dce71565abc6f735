import { SetupError } from "../core/errors.ts";
import { isAsking, latestIn, type RunState, statusOf, viewOf } from "../core/state.ts";
import { type Answer, Answered, answerTo, type Approval, isApproval } from "../steps/approval.ts";
import { FindingsApproved } from "../steps/facts.ts";
import { workflowIn } from "./lookup.ts";
import type { Project } from "./project.ts";

type Decision = Pick<Answer, "approved" | "notes">;

/** One visit, present or to come, of an approval step. */
interface Question extends Pick<Answer, "step" | "visit" | "version"> {
  /** The run, or the branch of it, that has the step. */
  readonly run: RunState;
}

/** Answers the approval that a run has reached or, where there is no doubt which is meant, one to come. */
export async function answer(
  project: Project,
  run: RunState,
  decision: Decision,
  step?: string,
): Promise<RunState> {
  const reached = (await reachedQuestions(project, run)).filter((open) => (step ?? open.step) === open.step);
  if (reached.length > 1) throw unclear(run, reached);
  const question = reached[0] ?? questionToCome(project, run, decision, step);
  const { run: asker, ...address } = question;
  const { engine, user } = project;
  await engine.signal(asker.id, user, Answered({ ...address, ...decision }), (now) =>
    checkOpen(now, question),
  );
  return (await engine.find(run.id)) ?? run;
}

/** The step that the run's newest answer is kept for, if the run has yet to reach it. */
export function stepAnsweredEarly(run: RunState): string | undefined {
  const last = viewOf(run).signals(Answered).at(-1)?.data;
  return last && last.visit > (run.visits[last.step] ?? 0) ? last.step : undefined;
}

function questionsOf(project: Project, run: RunState): Question[] {
  const view = { ...viewOf(run), outputs: run.outputs };
  return [...workflowIn(project, run.workflow).nodes].flatMap(([step, node]) => {
    if (!isApproval(node.step) || node.step.needed?.(view) === false) return [];
    const visit = (run.visits[step] ?? 0) + (run.visit.step === step ? 0 : 1);
    return { run, step, visit, version: node.step.version?.(view) ?? null };
  });
}

async function reachedQuestions(project: Project, run: RunState): Promise<Question[]> {
  const reached = questionsOf(project, run).filter(({ step }) => step === run.visit.step);
  for (const { runId, asking } of run.children.values()) {
    const child = asking ? await project.engine.find(runId) : undefined;
    if (child && child.subject === undefined) reached.push(...(await reachedQuestions(project, child)));
  }
  return reached;
}

/** An approval typed twice must not spill over to the next thing, so one given blind is kept only the first time. */
function questionToCome(project: Project, run: RunState, { approved }: Decision, step?: string): Question {
  const action = approved ? "approve" : "reject";
  if (step === undefined && isAsking(run)) {
    throw new SetupError(`${run.id} waits for something other than \`${action}\`. ${run.visit.wait?.why}`);
  }
  const all = questionsOf(project, run);
  const named = all.filter((question) => (step ?? question.step) === question.step);
  if (step !== undefined && named.length === 0) {
    const known = all.length > 0 ? ` It has: ${all.map((question) => question.step).join(", ")}.` : "";
    throw new SetupError(`${run.id} has no approval step "${step}".${known}`);
  }

  const inSight = named.filter(({ step: name, version }) => {
    const last = run.outputs[name] as Approval | undefined;
    return version !== null && version !== last?.version;
  });
  const blind = named.filter(({ version, visit }) => approved && version === null && visit === 1);
  const [meant, other] = inSight.length > 0 ? inSight : blind;
  if (!meant)
    throw new SetupError(
      `${run.id} has nothing to ${action}: it is ${statusOf(run)} at "${run.visit.step}".`,
    );
  const inDoubt = named.length > 1 || (step === undefined && latestIn(run, FindingsApproved));
  if (other || (meant.version === null && inDoubt)) throw unclear(run, inSight.length > 0 ? inSight : blind);
  return meant;
}

function unclear({ id }: RunState, questions: readonly Question[]): SetupError {
  const choices = questions.map(({ step }) => `--step ${step}`).join(" or ");
  return new SetupError(`It is not clear which approval of ${id} you mean. Add ${choices}.`);
}

/** Once the run is at the step, it may act on the first answer at any moment, so a second is refused. */
function checkOpen(run: RunState, { step, visit, version }: Question): void {
  const visits = run.visits[step] ?? 0;
  if (!run.ending && visits < visit) return;
  const given = answerTo(viewOf(run), { step, visit, version });
  if (given)
    throw new SetupError(`${given.by} has already ${given.approved ? "approved" : "rejected"} "${step}".`);
  if (run.ending || visits > visit || run.visit.step !== step) throw movedOn(run);
}

export function movedOn({ id }: RunState): SetupError {
  return new SetupError(
    `${id} has moved on, so your answer was not recorded. See \`greenbranch status ${id}\`.`,
  );
}
