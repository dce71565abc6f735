import type { RunView, StepContext } from "../core/context.ts";
import { block, fail, type Halt } from "../core/results.ts";
import { step } from "../core/step.ts";
import type { Repository, Workspace } from "../workspace/types.ts";
import type { Assignment } from "./assignment.ts";
import { Head, Judged } from "./facts.ts";
import { headOf, movedTo, obtainHead, recordHead } from "./head.ts";
import { Host, workspaceOf } from "./host.ts";
import { filesWithMarkers } from "./markers.ts";
import { divergedOn, pushHead } from "./push.ts";

export interface DeliverOptions<Needs> {
  /** The message of the one commit that replaces the iterations' commits. */
  readonly message?: (run: RunView<Assignment, Needs>) => string;
}

const obstacles = {
  diverged: "has commits that this run did not make. A retry takes them in and runs the gates again.",
  "checked-out": "is checked out, so it cannot be moved. Switch to another branch, then retry.",
};

/** Leaves exactly the tree that passed on the run's branch, as one commit. */
export function deliver<Needs = unknown>({ message }: DeliverOptions<Needs> = {}) {
  return step({
    kind: "deliver",
    async run(context: StepContext<Assignment, Needs>) {
      const { task, base, branch, settings } = context.input;
      const workspace = await workspaceOf(context);
      const { repository } = workspace;
      const objection = await objectionToDelivery(context, workspace);
      if (objection) return objection;

      let head = headOf(context);
      const tree = await repository.treeOf(head.commit);
      const parents = await parentsOf(repository, head, base.commit);
      if (context.recorded(Head).length === 0 && !(parents.length === 1 && parents[0] === head.commit)) {
        const text = workspace.redact(message?.(context) ?? `feat: ${task.title}\n\nTask: ${task.id}`);
        head = movedTo(head, await repository.commit({ tree, parents, message: text, at: Date.now() }));
      }
      const move = await recordHead(context, workspace, head);
      if (move !== "moved") return block("conflict", `The branch ${branch} ${obstacles[move]}`);
      if (settings.remote) {
        const pushed = await pushHead(context.use(Host), settings.remote, branch, head);
        if (pushed === "diverged") return block("conflict", divergedOn(settings.remote, branch));
      }
      return { outcome: "ok", output: { branch, commit: head.commit } };
    },
  });
}

/** Why the head must not be handed over, if there is a reason. */
export async function objectionToDelivery(
  run: RunView<Assignment>,
  workspace: Workspace,
): Promise<Halt | undefined> {
  const { repository } = workspace;
  const tree = await repository.treeOf((await obtainHead(run, workspace)).commit);
  const judged = run.latest(Judged);
  if (judged) await workspace.obtain(judged.commit);
  if (!judged?.verdict.passed || (await repository.treeOf(judged.commit)) !== tree) {
    return fail("not-gated", "The workflow reached delivery with files that have not passed the gates.");
  }
  const unresolved = (await filesWithMarkers(run, repository)).join(", ");
  return unresolved
    ? block("conflict", `Conflict markers are left in ${unresolved}. A retry gives them to the executor.`)
    : undefined;
}

/** A person's commits stay as they are, so after a rebase the new base joins them as a second parent. */
async function parentsOf(repository: Repository, { byHand }: Head, base: string): Promise<string[]> {
  if (byHand === undefined) return [base];
  return (await repository.isAncestor(base, byHand)) ? [byHand] : [byHand, base];
}
