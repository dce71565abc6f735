import type { Git } from "../../workspace/git.ts";
import type { Pin } from "../../workspace/pins.ts";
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
  /** The commits that runs start from. */
  readonly basePins: readonly Pin[];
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

/** A leftover with the branches that share its fate. They go only once `drop` has removed it. */
export function removalOf(
  { project }: Survey,
  leftover: Leftover,
  branches: readonly Branch[],
  drop: () => Promise<void>,
): Removal {
  const { keptBecause } = leftover;
  const leftovers = [
    leftover,
    ...branches.map(({ name }): Leftover => ({ kind: "branch", name, keptBecause })),
  ];
  if (keptBecause) return { leftovers };
  const remove = async () => {
    await drop();
    return [leftover, ...(await Promise.all(branches.map((branch) => removeBranch(project, branch))))];
  };
  return { leftovers, remove };
}

const obstacles = { deleted: null, diverged: "it has just moved", "checked-out": "it is checked out" };

async function removeBranch({ repository }: Project, { name, commit }: Branch): Promise<Leftover> {
  return { kind: "branch", name, keptBecause: obstacles[await repository.deleteBranch(name, commit)] };
}
