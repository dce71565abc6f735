import type { Git } from "../../workspace/git.ts";
import type { Project } from "../project.ts";
import type { BaseTip } from "../settings.ts";

export interface Leftover {
  readonly kind: "run" | "branch" | "refs" | "checkout";
  readonly name: string;
  /** Why it stays, or null if it can go. */
  readonly keptBecause: string | null;
}

/** Things that go together or not at all, and how. */
export interface Removal {
  readonly leftovers: readonly Leftover[];
  /** Gives the leftovers as it left them. Absent when they stay. */
  readonly remove?: () => Promise<readonly Leftover[]>;
}

export interface Branch {
  readonly name: string;
  readonly commit: string;
}

/** What every part of one survey goes by. */
export interface Survey {
  readonly project: Project;
  readonly git: Git;
  readonly base: BaseTip;
  /** Every local branch but the base. */
  readonly branches: readonly Branch[];
  readonly force: boolean;
}

export const onlyCopy = ({ base }: Survey) => `its work is not in ${base.name} (--force discards it)`;

/** Whether the base has everything that the commits change, by a merge, a rebase or a squash. */
export async function areInBase({ project, base }: Survey, commits: readonly string[]): Promise<boolean> {
  const { repository } = project;
  for (const commit of commits) {
    const fork = await repository.mergeBase(base.commit, commit);
    if (fork === commit) continue;
    if (fork === undefined) return false;
    const { tree, conflicts } = await repository.merge(base.commit, commit);
    if (conflicts.length > 0 || tree !== (await repository.treeOf(base.commit))) return false;
  }
  return true;
}

export function branchLeftover({ name }: Branch, keptBecause: string | null = null): Leftover {
  return { kind: "branch", name, keptBecause };
}

const obstacles = { deleted: null, diverged: "it has just moved", "checked-out": "it is checked out" };

export async function removeBranch({ project }: Survey, branch: Branch): Promise<Leftover> {
  return branchLeftover(branch, obstacles[await project.repository.deleteBranch(branch.name, branch.commit)]);
}
