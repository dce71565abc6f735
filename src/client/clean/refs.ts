import { dropPin, newestOf, pinsOf, wasMovedByRun } from "../../workspace/pins.ts";
import {
  areInBase,
  type Branch,
  type Leftover,
  onlyCopy,
  type Removal,
  removalOf,
  type Survey,
} from "./leftover.ts";
import type { Needs } from "./needs.ts";

/** The name under which the commits that runs start from are pinned. */
export const BASES = "bases";

/**
 * The pins and branch of a run that this Redis does not know.
 * Another Redis may, so the remote's pins are left alone.
 */
export async function surveyOrphan(
  survey: Survey,
  runId: string,
  { spareBranches }: Needs,
): Promise<Removal> {
  const { git, project } = survey;
  const pins = await pinsOf(git, runId);
  const branches: Branch[] = [];
  for (const branch of survey.branches) {
    const isPinned = pins.some(({ commit }) => commit === branch.commit);
    if (isPinned && spareBranches.has(branch.name) && (await wasMovedByRun(git, branch.name)))
      branches.push(branch);
  }
  const work = [...newestOf(pins), ...branches].map(({ commit }) => commit);
  return removalOf(survey, await refsOf(survey, runId, work), branches, () =>
    project.repository.dropKept(runId),
  );
}

/** Base commits that no remaining run starts from. */
export async function surveyBases(survey: Survey, { spareBases }: Needs): Promise<Removal[]> {
  const { git, project, basePins } = survey;
  const removals: Removal[] = [];
  for (const pin of basePins.filter(({ commit }) => spareBases.has(commit))) {
    const refs = await refsOf(survey, `${BASES}/${pin.commit.slice(0, 12)}`, [pin.commit]);
    removals.push(removalOf(survey, refs, [], () => dropPin(git, pin, project.config.remote)));
  }
  return removals;
}

async function refsOf(survey: Survey, name: string, work: readonly string[]): Promise<Leftover> {
  const canGo = survey.force || (await areInBase(survey, work));
  return { kind: "refs", name, keptBecause: canGo ? null : onlyCopy(survey) };
}
