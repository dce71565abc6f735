import type { StepContext } from "../core/context.ts";
import { SetupError } from "../core/errors.ts";
import { type AnyStep, type InputOf, type NeedsOf, type OutputsOf, type Step, step } from "../core/step.ts";
import { joinBranches } from "./branches.ts";

/** A run has one head, and what a branch committed would never reach it. */
const committing = ["editor", "gate", "fix", "deliver"];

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
  for (const [name, { kind = "" }] of Object.entries(branches)) {
    if (committing.includes(kind)) {
      throw new SetupError(
        `"${name}" makes commits, so it cannot run in parallel. Make it a step of its own.`,
      );
    }
  }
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
