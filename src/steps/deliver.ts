import type { RunView, StepContext } from "../core/context.ts";
import { block, fail } from "../core/results.ts";
import { step } from "../core/step.ts";
import type { Assignment } from "./assignment.ts";
import { Head, Judged } from "./facts.ts";
import { movedTo, obtainHead, recordHead } from "./head.ts";
import { workspaceOf } from "./host.ts";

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
      const { task, base, branch } = context.input;
      const workspace = await workspaceOf(context);
      const { repository } = workspace;
      let head = await obtainHead(context, workspace);
      const tree = await repository.treeOf(head.commit);

      const judged = context.latest(Judged);
      if (judged) await workspace.obtain(judged.commit);
      if (!judged?.verdict.passed || (await repository.treeOf(judged.commit)) !== tree) {
        return fail("not-gated", "The workflow reached delivery with files that have not passed the gates.");
      }

      const parent = head.byHand ?? base.commit;
      if (context.recorded(Head).length === 0 && head.commit !== parent) {
        const text = workspace.redact(message?.(context) ?? `feat: ${task.title}\n\nTask: ${task.id}`);
        head = movedTo(
          head,
          await repository.commit({ tree, parents: [parent], message: text, at: Date.now() }),
        );
      }
      const move = await recordHead(context, workspace, head);
      if (move !== "moved") return block("conflict", `The branch ${branch} ${obstacles[move]}`);
      return { outcome: "ok", output: { branch, commit: head.commit } };
    },
  });
}
