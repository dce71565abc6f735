import type { StepContext } from "../core/context.ts";
import { block, type Halt } from "../core/results.ts";
import { step } from "../core/step.ts";
import { describeBaseline } from "../gates/report.ts";
import type { Baseline } from "../gates/verdict.ts";
import type { Workspace } from "../workspace/types.ts";
import type { Assignment } from "./assignment.ts";
import { BaseJudged } from "./facts.ts";
import { workspaceOf } from "./host.ts";

export type OnBase = Pick<Assignment, "settings" | "base">;

/** Runs the gates on the base, so that no agent is blamed for what was broken before it began. */
export function baseline() {
  return step({
    kind: "baseline",
    queue: "gate",
    async run(context: StepContext<OnBase>) {
      const measured = await measureBase(context, await workspaceOf(context));
      await context.record(BaseJudged(measured));
      return objectionTo(measured, context.input) ?? { outcome: "ok", output: measured };
    },
  });
}

/** Each machine measures and caches its own, since a change is only comparable with a base run beside it. */
export async function measureBase(context: StepContext<OnBase>, workspace: Workspace): Promise<Baseline> {
  const { baselineOf } = await import("../gates/baseline.ts");
  const { settings, base } = context.input;
  await workspace.obtain(base.commit);
  // A red result that stops a run is never taken from the cache: its cause may have been mended since.
  const refresh = settings.redBase === "block";
  return baselineOf({ workspace, settings, base: base.commit, signal: context.signal, refresh });
}

export function objectionTo(measured: Baseline, { settings }: OnBase): Halt | undefined {
  if (measured.status === "environment") return block("environment", describeBaseline(measured));
  if (measured.status === "green" || settings.redBase !== "block") return undefined;
  const remedy = 'Mend the base, or set "redBase" to fix or tolerate in greenbranch.yaml.';
  return block("red-base", `${describeBaseline(measured)}\n\n${remedy}`);
}
