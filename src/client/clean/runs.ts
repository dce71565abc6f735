import { Snapshot } from "../../agents/facts.ts";
import { SetupError } from "../../core/errors.ts";
import { isFact } from "../../core/facts.ts";
import { latestIn, type RunState } from "../../core/state.ts";
import { type RunSummary, summarize } from "../../engine/summary.ts";
import { Head } from "../../steps/facts.ts";
import { newestOf, pinsOf } from "../../workspace/pins.ts";
import { isTaskRun } from "../lookup.ts";
import {
  areInBase,
  type Branch,
  type Leftover,
  onlyCopy,
  type Removal,
  removalOf,
  type Survey,
} from "./leftover.ts";
import { Needs, planNeeds } from "./needs.ts";
import { storedRuns } from "./stored.ts";

/** A run that is old or was replaced. There may be very many, so its state is not kept. */
interface Candidate {
  readonly id: string;
  readonly seq: number;
  readonly branchName: string | undefined;
  /** The local branch of that name, if it is the run's. */
  readonly branch: Branch | undefined;
  readonly objection: string | undefined;
}

/** Each run that is old or was replaced, with its branch and pins, and what the runs that stay need. */
export async function surveyRuns(
  survey: Survey,
  endedBefore: number,
): Promise<{ removals: Removal[]; needs: Needs }> {
  const candidates = await candidatesOf(survey, endedBefore);
  const needs = await needsOf(survey, candidates);
  const removals = candidates.map((candidate): Removal => {
    const { id, branch, objection } = candidate;
    const neededBy = needs.runs.get(id);
    const leftover: Leftover = {
      kind: "run",
      name: id,
      keptBecause: neededBy ? `${neededBy} needs it` : (objection ?? null),
    };
    const branches = !leftover.keptBecause && branch && needs.spareBranches.has(branch.name) ? [branch] : [];
    return removalOf(survey, leftover, branches, () => removeRun(survey, candidate));
  });
  return { removals, needs };
}

async function candidatesOf(survey: Survey, endedBefore: number): Promise<Candidate[]> {
  const { engine } = survey.project;
  const isDue = async ({ runId, subject, status, ended, updatedAt }: RunSummary) =>
    ended &&
    status !== "blocked" &&
    (updatedAt <= endedBefore ||
      (subject !== undefined && (await engine.listing.latestOf(subject)) !== runId));
  const whyPlanNeeds = planNeeds(survey);
  const candidates: Candidate[] = [];
  for await (const run of storedRuns(engine, isDue)) {
    // A stored summary is only as new as the run's last change of status.
    if (run.unrelayed !== undefined || !(await isDue(summarize(run)))) continue;
    const branch = await branchOf(survey, run);
    const needed = (await engine.isLatest(run)) ? await whyPlanNeeds(run) : undefined;
    candidates.push({
      id: run.id,
      seq: run.seq,
      branchName: isTaskRun(run) ? run.input.branch : undefined,
      branch,
      objection: needed ?? (await whyIrreplaceable(survey, run, branch)),
    });
  }
  return candidates;
}

async function needsOf(survey: Survey, candidates: readonly Candidate[]): Promise<Needs> {
  const { engine } = survey.project;
  const needs = new Needs(survey, candidates);
  const free = new Set(candidates.filter(({ objection }) => !objection).map(({ id }) => id));
  for await (const run of storedRuns(engine, ({ runId }) => !free.has(runId))) needs.add(run);
  // A run that is needed stays, and has needs of its own. The loop also reaches those that it adds.
  for (const id of needs.runs.keys()) {
    const run = free.has(id) && (await engine.find(id));
    if (run) needs.add(run);
  }
  return needs;
}

async function removeRun(survey: Survey, { id, seq }: Candidate): Promise<void> {
  const { engine, repository, config } = survey.project;
  const run = await engine.find(id);
  if (run?.seq !== seq) throw new SetupError(`${id} changed while it was being removed, so it was kept.`);
  const parts = await partsOf(survey, run);
  // The journal goes first, since that fails if the run has just been retried.
  await engine.remove(run);
  for (const each of [run, ...parts]) await repository.dropKept(each.id, config.remote);
}

/** The runs below this one that are not listed in their own right, and so go with it. */
async function partsOf(survey: Survey, run: RunState): Promise<RunState[]> {
  const parts: RunState[] = [];
  for (const { runId } of run.children.values()) {
    const child = await survey.project.engine.find(runId);
    if (child && child.subject === undefined) parts.push(child, ...(await partsOf(survey, child)));
  }
  return parts;
}

/** A branch of the same name that holds none of the run's commits is somebody else's. */
async function branchOf({ project, branches }: Survey, run: RunState): Promise<Branch | undefined> {
  const branch = branches.find(({ name }) => isTaskRun(run) && name === run.input.branch);
  const head = latestIn(run, Head);
  if (!branch || !head) return undefined;
  // The first of the earlier commits is the base.
  for (const commit of [...head.earlier, head.commit].slice(1).toReversed()) {
    if ((await project.repository.mergeBase(commit, branch.commit)) === commit) return branch;
  }
  return undefined;
}

async function whyIrreplaceable(survey: Survey, run: RunState, branch: Branch | undefined) {
  if (survey.force) return undefined;
  if (!isTaskRun(run) && run.children.size === 0)
    return "its journal is its only record (--force discards it)";
  // An agent that was stopped in mid-edit has files that are on no branch.
  const edits = run.visit.facts.findLast((fact) => isFact(fact, Snapshot))?.data;
  // Only a task's journal says which of its commits is the work.
  const others = [...(isTaskRun(run) ? [] : [run]), ...(await partsOf(survey, run))];
  const pinned = await Promise.all(others.map(async ({ id }) => newestOf(await pinsOf(survey.git, id))));
  const work = [latestIn(run, Head), edits, branch, ...pinned.flat()].flatMap(
    (holder) => holder?.commit ?? [],
  );
  return (await areInBase(survey, work)) ? undefined : onlyCopy(survey);
}
