import { Git } from "../../workspace/git.ts";
import { pinsOf } from "../../workspace/pins.ts";
import { listCheckouts, removeIdleCheckouts } from "../../workspace/pool.ts";
import type { Project } from "../project.ts";
import { baseOf } from "../settings.ts";
import type { Leftover, Removal, Survey } from "./leftover.ts";
import { BASES, surveyBases, surveyOrphan } from "./refs.ts";
import { surveyRuns } from "./runs.ts";

export interface CleanOptions {
  /** Without it, nothing is changed. */
  readonly remove?: boolean;
  /** Lets work go that is not in the base branch. What a remaining run or an open task needs stays even so. */
  readonly force?: boolean;
  /** Default: 30. */
  readonly olderThanDays?: number;
}

const DAY_MS = 86_400_000;

/** Lists, or removes, what runs have left behind. */
export async function clean(project: Project, options: CleanOptions = {}): Promise<Leftover[]> {
  const leftovers: Leftover[] = [];
  for (const removal of await surveyAll(project, options)) {
    leftovers.push(...(options.remove && removal.remove ? await removal.remove() : removal.leftovers));
  }
  if (options.remove) await project.engine.contents.sweep();
  return leftovers;
}

async function surveyAll(
  project: Project,
  { force = false, olderThanDays = 30 }: CleanOptions,
): Promise<Removal[]> {
  const { engine, repository, env } = project;
  const git = new Git(repository.root, env);
  const base = await baseOf(project);
  const branches = (await repository.branches()).filter(({ name }) => name !== base.name);
  // Refs are read before runs, so that those of a run that starts meanwhile are not taken for orphans.
  const [pinnedRuns, basePins] = await Promise.all([repository.keptRuns(), pinsOf(git, BASES)]);
  const survey: Survey = { project, git, base, branches, basePins, force };

  const { removals, needs } = await surveyRuns(survey, Date.now() - olderThanDays * DAY_MS);
  for (const runId of pinnedRuns) {
    const isKnown = runId === BASES || (await engine.events(runId, 0, 1)).length > 0;
    if (!isKnown) removals.push(await surveyOrphan(survey, runId, needs));
  }
  return [...removals, ...(await surveyBases(survey, needs)), await surveyCheckouts(project)];
}

/** A checkout holds no recorded work: whatever a step has saved is in git. */
async function surveyCheckouts({ home, repository }: Project): Promise<Removal> {
  const named = (paths: string[]) =>
    paths.map((name): Leftover => ({ kind: "checkout", name, keptBecause: null }));
  const idle = (await listCheckouts(home, repository)).filter(({ inUse }) => !inUse);
  return {
    leftovers: named(idle.map(({ path }) => path)),
    remove: async () => named(await removeIdleCheckouts(home, repository)),
  };
}
