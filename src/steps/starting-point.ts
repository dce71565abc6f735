import { block, type Halt } from "../core/results.ts";
import { latestIn, type RunState } from "../core/state.ts";
import type { Repository } from "../workspace/types.ts";
import { type Base, isAssignment, type Prerequisite } from "./assignment.ts";
import { Head } from "./facts.ts";

/** A fixed time makes the same merge the same commit, so that tasks on it share one run of the base's gates. */
const mergedAt = Date.UTC(2000, 0);

/** What a task's run has made, if it has passed. */
export function greenWorkOf(run: RunState | undefined): Prerequisite | undefined {
  if (run?.ending?.status !== "passed" || !isAssignment(run.input)) return undefined;
  const commit = latestIn(run, Head)?.commit;
  return commit === undefined ? undefined : { taskId: run.input.task.id, branch: run.input.branch, commit };
}

/** The base with the green commits of a task's prerequisites merged in. They must all be in the repository. */
export async function startingPoint(
  repository: Repository,
  base: Pick<Base, "name" | "commit">,
  wanted: readonly Prerequisite[],
): Promise<Base | Halt> {
  let { commit } = base;
  const prerequisites: Prerequisite[] = [];
  for (const prerequisite of wanted) {
    const merged = await mergeIn(repository, commit, prerequisite);
    if (typeof merged !== "string") {
      const others = [base.name, ...prerequisites.map(({ taskId }) => taskId)].join(" and ");
      const files = merged.conflicts.join(", ");
      return block("conflict", `${prerequisite.taskId} conflicts with ${others} in ${files}.`);
    }
    if (merged !== commit) prerequisites.push(prerequisite);
    commit = merged;
  }
  return { name: base.name, commit, prerequisites };
}

/** A commit that holds both, which is `commit` itself if the work is there already. */
export async function mergeIn(
  repository: Repository,
  commit: string,
  work: Prerequisite,
): Promise<string | { conflicts: string[] }> {
  if (await repository.isAncestor(work.commit, commit)) return commit;
  if (await repository.isAncestor(commit, work.commit)) return work.commit;
  const { tree, conflicts } = await repository.merge(commit, work.commit);
  if (conflicts.length > 0) return { conflicts };
  // As after a squash merge.
  if (tree === (await repository.treeOf(commit))) return commit;
  const message = `chore: merge ${work.branch}`;
  return repository.commit({ tree, parents: [commit, work.commit], message, at: mergedAt });
}
