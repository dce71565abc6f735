import type { StepContext } from "../core/context.ts";
import { type AnyStep, type InputOf, type NeedsOf, type OutputsOf, type Step, step } from "../core/step.ts";
import { joinBranches } from "./branches.ts";

type Every<Each> = (Each extends unknown ? (each: Each) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Input<Branches> = Every<{ [Name in keyof Branches]: { of: InputOf<Branches[Name]> } }[keyof Branches]>;
type Needs<Branches> = Every<{ [Name in keyof Branches]: { of: NeedsOf<Branches[Name]> } }[keyof Branches]>;
type Unwrap<Wrapped> = Wrapped extends { of: infer Value } ? Value : never;

/**
 * Runs each branch as a child on its own queue, with this run's input, outputs and metadata, and joins them.
 */
export function parallel<Branches extends Record<string, AnyStep>>(
  branches: Branches,
): Step<Unwrap<Input<Branches>>, Unwrap<Needs<Branches>>, "ok", OutputsOf<Branches>>;
export function parallel(branches: Record<string, AnyStep>): AnyStep {
  return step({
    kind: "parallel",
    branches,
    async run(context: StepContext) {
      const names = Object.keys(branches);
      const outputs = await joinBranches(
        context,
        names.map((name) => ({ name, branch: name })),
      );
      if ("kind" in outputs) return outputs;
      return {
        outcome: "ok",
        output: Object.fromEntries(names.map((name, index) => [name, outputs[index]])),
      };
    },
  });
}
