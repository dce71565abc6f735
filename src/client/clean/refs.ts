import type { RunState } from "../../core/state.ts";
import { dropPin, newestOf, type Pin, pinsOf, wasMovedByRun } from "../../workspace/pins.ts";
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

/** The name under which the commits that runs start from are pinned. */
export const bases = "bases";

/**
 * The pins and branch of a run that this Redis does not know.
 * Another Redis may, so the remote's pins are left alone.
 */
export async function surveyOrphan(
  survey: Survey,
  runId: string,
  staying: readonly RunState[],
): Promise<Removal> {
  const { git, project, force } = survey;
  const pins = await pinsOf(git, runId);
  const branches: Branch[] = [];
  for (const branch of survey.branches) {
    const inUse = staying.some((run) => isTaskRun(run) && run.input.branch === branch.name);
    const isPinned = pins.some(({ commit }) => commit === branch.commit);
    if (isPinned && !inUse && (await wasMovedByRun(git, branch.name))) branches.push(branch);
  }
  const work = [...newestOf(pins), ...branches];
  const canGo =
    force ||
    (await areInBase(
      survey,
      work.map(({ commit }) => commit),
    ));

  const refs: Leftover = { kind: "refs", name: runId, keptBecause: canGo ? null : onlyCopy(survey) };
  const leftovers = [refs, ...branches.map((branch) => branchLeftover(branch, refs.keptBecause))];
  if (!canGo) return { leftovers };
  const remove = async () => {
    const left = await Promise.all(branches.map((branch) => removeBranch(survey, branch)));
    await project.repository.dropKept(runId);
    return [refs, ...left];
  };
  return { leftovers, remove };
}

/** Base commits that no remaining run starts from. */
export async function surveyBases(survey: Survey, pins: readonly Pin[], staying: readonly RunState[]) {
  // Any workflow's input or signals may name a commit, at any depth.
  const inputs = staying.map(({ input, signals }) => JSON.stringify([input, signals])).join();
  const removals: Removal[] = [];
  for (const pin of pins.filter(({ commit }) => !inputs.includes(commit))) {
    const canGo = survey.force || (await areInBase(survey, [pin.commit]));
    const name = `${bases}/${pin.commit.slice(0, 12)}`;
    const leftovers: Leftover[] = [{ kind: "refs", name, keptBecause: canGo ? null : onlyCopy(survey) }];
    const remove = () => dropPin(survey.git, pin, survey.project.config.remote).then(() => leftovers);
    removals.push(canGo ? { leftovers, remove } : { leftovers });
  }
  return removals;
}
