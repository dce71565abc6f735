import type { RunView, StepContext } from "../core/context.ts";
import { step } from "../core/step.ts";
import type { Assignment } from "./assignment.ts";
import { Fixed, Judged } from "./facts.ts";
import { commitWork, headOf, obtainHead } from "./head.ts";
import { workspaceOf } from "./host.ts";

/** Runs the project's own fixer, with no model, on the files that the task changed or the gates named. */
export function fix() {
  return step({
    kind: "fix",
    queue: "gate",
    async run(context: StepContext<Assignment>) {
      const { runFixer } = await import("../gates/fixer.ts");
      const { settings, base } = context.input;
      const workspace = await workspaceOf(context);
      const { repository } = workspace;
      const { commit, iteration } = await obtainHead(context, workspace);

      if (context.recorded(Fixed).length === 0) {
        const changed = (await repository.changes(base.commit, commit)).map(({ path }) => path);
        const diagnostics = context.latest(Judged)?.verdict.gates.flatMap((gate) => gate.diagnostics) ?? [];
        const paths = [...new Set([...changed, ...diagnostics.flatMap(({ file }) => file ?? [])])];
        const tree = await runFixer({
          workspace,
          settings,
          base: base.commit,
          commit,
          paths,
          signal: context.signal,
        });
        const facts = [Fixed({ iteration, changed: tree !== (await repository.treeOf(commit)) })];
        await commitWork(context, workspace, { tree, message: "style: apply the project's fixer", facts });
      }
      return { outcome: "ok", output: { commit: headOf(context).commit } };
    },
  });
}

/** Whether the project has a fixer that has not had its turn in this iteration. */
export function canFix(run: RunView<Assignment>): boolean {
  return run.input.settings.fix !== null && run.latest(Fixed)?.iteration !== headOf(run).iteration;
}
