import type { RunView, StepContext } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { Git } from "../workspace/git.ts";
import { wasMovedByRun } from "../workspace/pins.ts";
import type { BranchMove, Repository, Workspace } from "../workspace/types.ts";
import type { Assignment } from "./assignment.ts";
import { Head } from "./facts.ts";
import { Host } from "./host.ts";

/** Before the run's first commit, its head is the base. */
export function headOf(run: RunView<Assignment>): Head {
  return run.latest(Head) ?? { commit: run.input.base.commit, earlier: [], iteration: 0, visitId: 0 };
}

export function movedTo(head: Head, commit: string): Head {
  return commit === head.commit ? head : { ...head, commit, earlier: [...head.earlier, head.commit] };
}

/** The first of the earlier commits is the base, which is not the run's own. */
export function wasHead(head: Head, commit: string): boolean {
  return commit === head.commit || head.earlier.includes(commit, 1);
}

/** Fetches the base and the head, which another machine may have made. */
export async function obtainHead(run: RunView<Assignment>, workspace: Workspace): Promise<Head> {
  const head = headOf(run);
  await workspace.obtain(run.input.base.commit);
  await workspace.obtain(head.commit);
  return head;
}

interface NewWork {
  readonly tree: string;
  readonly message: string;
  /** The first commit of a visit that says so begins an iteration. */
  readonly iterates?: boolean;
  readonly facts?: readonly Fact[];
}

/** Safe to repeat: a tree that is already the head's makes no second commit. */
export async function commitWork(
  context: StepContext<Assignment>,
  workspace: Workspace,
  { tree, message, iterates, facts = [] }: NewWork,
): Promise<Head> {
  const { repository } = workspace;
  let head = headOf(context);
  if (tree !== (await repository.treeOf(head.commit))) {
    head = movedTo(head, await repository.commit({ tree, parents: [head.commit], message, at: Date.now() }));
  }
  if (iterates && head.visitId !== context.visitId) {
    head = { ...head, iteration: head.iteration + 1, visitId: context.visitId };
  }
  await recordHead(context, workspace, head, facts);
  return head;
}

/** The commit is safe before the journal names it, and the journal names it before the branch does. */
export async function recordHead(
  context: StepContext<Assignment>,
  workspace: Workspace,
  head: Head,
  facts: readonly Fact[] = [],
): Promise<BranchMove> {
  await workspace.keep(context.runId, head.commit);
  await context.record(...facts, Head(head));
  if (head.earlier.length === 0) return "moved";
  const move = await followHead(workspace.repository, context.input.branch, head);
  return move === "diverged" && (await isLeftByEarlierRun(context)) ? "moved" : move;
}

/**
 * The name was free only where the run was submitted, and the branch is made there when the run ends.
 * An old run's branch of that name in a worker's own clone is no obstacle.
 */
async function isLeftByEarlierRun(context: StepContext<Assignment>): Promise<boolean> {
  const { repository, env } = context.use(Host);
  const { settings, branch } = context.input;
  return Boolean(settings.remote) && wasMovedByRun(new Git(repository.root, env), branch);
}

/** Brings the branch up to the head, unless it holds a commit that the run never had. */
export async function followHead(repository: Repository, branch: string, head: Head): Promise<BranchMove> {
  const from = (await repository.resolve(`refs/heads/${branch}`)) ?? null;
  if (from !== null && !wasHead(head, from)) return "diverged";
  return repository.moveBranch(branch, { from, to: head.commit });
}
