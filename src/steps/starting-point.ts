import { block, type Halt } from "../core/results.ts";
import type { Repository } from "../workspace/types.ts";
import type { Base, Prerequisite } from "./assignment.ts";

/** A fixed time makes the same merge the same commit, so that tasks on it share one run of the base's gates. */
const mergedAt = Date.UTC(2000, 0);

/** The base with the green commits of a task's prerequisites merged in. They must all be in the repository. */
export async function startingPoint(
  repository: Repository,
  base: Pick<Base, "name" | "commit">,
  wanted: readonly Prerequisite[],
): Promise<Base | Halt> {
  let { commit } = base;
  const prerequisites: Prerequisite[] = [];
  for (const prerequisite of wanted) {
    if (await repository.isAncestor(prerequisite.commit, commit)) continue;
    if (await repository.isAncestor(commit, prerequisite.commit)) {
      commit = prerequisite.commit;
    } else {
      const { tree, conflicts } = await repository.merge(commit, prerequisite.commit);
      if (conflicts.length > 0) {
        const others = [base.name, ...prerequisites.map(({ taskId }) => taskId)].join(" and ");
        return block(
          "conflict",
          `${prerequisite.taskId} conflicts with ${others} in ${conflicts.join(", ")}.`,
        );
      }
      // Its work is there already, as after a squash merge.
      if (tree === (await repository.treeOf(commit))) continue;
      const message = `chore: merge ${prerequisite.branch}`;
      commit = await repository.commit({
        tree,
        parents: [commit, prerequisite.commit],
        message,
        at: mergedAt,
      });
    }
    prerequisites.push(prerequisite);
  }
  return { name: base.name, commit, prerequisites };
}
