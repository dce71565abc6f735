import { Snapshot } from "../../agents/facts.ts";
import { isFact } from "../../core/facts.ts";
import { latestIn, type RunState, statusOf } from "../../core/state.ts";
import { Head } from "../../steps/facts.ts";
import { newestOf, pinsOf } from "../../workspace/pins.ts";
import { isTaskRun } from "../lookup.ts";
import {
  areInBase,
  type Branch,
  branchLeftover,
  type Leftover,
  onlyCopy,
  type Removal,
  removeBranch,
  type Survey,
} from "./leftover.ts";
import { neededBy, planNeeds } from "./needs.ts";

/** Each run that is old or was replaced, with its branch and pins, and the runs that stay. */
export async function surveyRuns(
  survey: Survey,
  runs: readonly RunState[],
  endedBefore: number,
): Promise<{ removals: Removal[]; staying: RunState[] }> {
  const candidates = new Map<RunState, { branch: Branch | undefined; objection: string | undefined }>();
  const whyPlanNeeds = planNeeds(survey);
  for (const run of runs) {
    const over = run.ending !== undefined && statusOf(run) !== "blocked" && run.unrelayed === undefined;
    const isLatest = await survey.project.engine.isLatest(run);
    if (!over || (isLatest && run.updatedAt > endedBefore)) continue;
    const branch = await branchOf(survey, run);
    const needed = isLatest ? await whyPlanNeeds(run) : undefined;
    candidates.set(run, { branch, objection: needed ?? (await whyIrreplaceable(survey, run, branch)) });
  }

  const stays = (run: RunState) => !candidates.has(run) || candidates.get(run)?.objection !== undefined;
  const needs = neededBy(runs.filter(stays), runs);
  const staying = runs.filter((run) => stays(run) || needs.has(run));
  const branchesInUse = new Set(staying.filter(isTaskRun).map(({ input }) => input.branch));

  const removals = [...candidates].map(([run, { branch, objection }]): Removal => {
    const keptBecause = needs.get(run) ?? objection ?? null;
    const leftover: Leftover = { kind: "run", name: run.id, keptBecause };
    if (keptBecause) return { leftovers: [leftover] };
    const branches = branch && !branchesInUse.has(branch.name) ? [branch] : [];
    return {
      leftovers: [leftover, ...branches.map((each) => branchLeftover(each))],
      remove: async () => [leftover, ...(await removeRun(survey, run, branches))],
    };
  });
  return { removals, staying };
}

/** The journal goes first, since that fails if the run has just been retried. */
async function removeRun(survey: Survey, run: RunState, branches: readonly Branch[]): Promise<Leftover[]> {
  const { engine, repository, config } = survey.project;
  const parts = await partsOf(survey, run);
  await engine.remove(run);
  const left = await Promise.all(branches.map((branch) => removeBranch(survey, branch)));
  for (const { id } of [run, ...parts]) await repository.dropKept(id, config.remote);
  return left;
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
