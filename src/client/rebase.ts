import { SetupError } from "../core/errors.ts";
import { defineFact } from "../core/facts.ts";
import { isAsking, latestIn, type RunState, statusOf } from "../core/state.ts";
import { taskKey } from "../plans/ids.ts";
import type { Base, Overrides } from "../steps/assignment.ts";
import { Head } from "../steps/facts.ts";
import { movedTo } from "../steps/head.ts";
import { askToResolve, MarkerLabels } from "../steps/markers.ts";
import { greenWorkOf, startingPoint } from "../steps/starting-point.ts";
import { readySettings } from "./assign.ts";
import { adoptedHead, obtain } from "./branch.ts";
import { isTaskRun, stepOfKind, type TaskRun } from "./lookup.ts";
import type { Project } from "./project.ts";
import { baseUnder } from "./retry.ts";
import { baseOf } from "./settings.ts";
import { type SubmitOptions, submitting } from "./submit.ts";
import { findPlan, planFileOf } from "./tasks.ts";
import { viewRun } from "./watch.ts";

/** The retry that was the last rebase, so that repeating the command joins it. */
const Rebased = defineFact<number>("rebase.begun");

/** Left to a run after a rebase, however many it has used. */
const SPARE_ITERATIONS = 3;

export type RebaseOptions = Pick<SubmitOptions, "overrides" | "push" | "pr">;

/** Moves a run's work onto today's base and lets the run go on: to the gates or, with conflicts, to the executor. */
export function rebaseRun(project: Project, run: RunState, options: RebaseOptions = {}): Promise<RunState> {
  return submitting(project, options, (overrides) => rebase(project, run, overrides));
}

async function rebase(project: Project, run: RunState, given: Overrides): Promise<RunState> {
  const { repository, engine } = project;
  const own = latestIn(run, Head);
  if (!isTaskRun(run) || !own?.earlier.length) throw new SetupError(`${run.id} has no branch to rebase.`);
  if (!run.ending && !isAsking(run)) {
    if (latestIn(run, Rebased) === run.retries) return engine.resume(run.id, project.user);
    throw new SetupError(`${run.id} is ${statusOf(run)}. Let it end, or cancel it, before a rebase.`);
  }
  await obtain(project, run, own.commit);
  const adopted = await adoptedHead(project, run);
  const base = await todaysBase(project, run);
  if (!adopted && base.commit === run.input.base.commit) {
    project.note(`${run.input.branch} is on today's ${base.name} already.`);
    return run;
  }

  const oldBase = adopted ? await baseUnder(project, run, adopted.commit) : run.input.base;
  const { head, conflicts, labels } = await transplant(project, run, adopted ?? own, oldBase, base);
  const from = stepOfKind(project, run, conflicts.length > 0 ? "editor" : "gate");
  if (from === undefined)
    throw new SetupError(`The workflow "${run.workflow}" has no step that could take up a rebase.`);

  const { result } = await viewRun(engine, run.id);
  const used = run.visits[stepOfKind(project, run, "editor") ?? ""] ?? 0;
  const maxIterations = Math.max(result.maxIterations ?? 0, used + SPARE_ITERATIONS);
  const overrides = { ...run.input.overrides, maxIterations, ...given };
  const settings = await readySettings(project, base, overrides);
  await repository.keep(run.id, head.commit, settings.remote);
  const toResolve = [
    MarkerLabels([...(latestIn(run, MarkerLabels) ?? []), ...labels]),
    askToResolve(conflicts, head),
  ];
  return engine.retry(run.id, project.user, {
    input: { ...run.input, base, overrides, settings },
    maxCostUsd: settings.limits.maxCostUsd,
    facts: [Head(head), Rebased(run.retries + 1), ...(conflicts.length > 0 ? toResolve : [])],
    from,
    pastLimit: true,
  });
}

/** The base's tip, with what each prerequisite that is not yet done has passed with by now. */
async function todaysBase(project: Project, run: TaskRun): Promise<Base> {
  const { base, plan: source } = run.input;
  const plan =
    base.prerequisites.length > 0 ? await findPlan(project, planFileOf(project, source)) : undefined;
  const wanted = [];
  for (const old of base.prerequisites) {
    if (plan?.tasks.some(({ id, status }) => id === old.taskId && status === "done")) continue;
    const work = greenWorkOf(await project.engine.latestOf(taskKey(old.taskId))) ?? old;
    await obtain(project, run, work.commit);
    wanted.push(work);
  }
  const today = await startingPoint(project.repository, await baseOf(project, base.name), wanted);
  if (!("kind" in today)) return today;
  throw new SetupError(
    `${today.reason.message} Rebase it first or, if it is merged, mark it done in ${source}.`,
  );
}

async function transplant({ repository }: Project, run: TaskRun, head: Head, oldBase: Base, base: Base) {
  const { task, branch } = run.input;
  const at = Date.now();
  const baseTree = await repository.treeOf(base.commit);
  // As a child of the old base, the new one differs from it by just what changed, even if history was rewritten.
  const standIn = await repository.commit({ tree: baseTree, parents: [oldBase.commit], message: "base", at });
  const { tree, conflicts } = await repository.merge(standIn, head.commit);
  if (tree === baseTree && conflicts.length === 0) {
    throw new SetupError(`The work of ${branch} is on ${base.name} already, so there is nothing to rebase.`);
  }
  const isOnBase = head.byHand === head.commit && (await repository.isAncestor(base.commit, head.commit));
  const parents = head.byHand === undefined ? [base.commit] : [head.commit, base.commit];
  const message = `wip: rebase onto ${base.name}\n\nTask: ${task.id}`;
  const commit = isOnBase ? head.commit : await repository.commit({ tree, parents, message, at });
  return {
    head: movedTo(head, commit),
    conflicts: isOnBase ? [] : conflicts,
    labels: [standIn, head.commit],
  };
}
