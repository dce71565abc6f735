import { isDeepStrictEqual } from "node:util";
import { branchWorkflowName } from "../core/catalogue.ts";
import type { Child, Inheritance, RunView, StepContext } from "../core/context.ts";
import { defineFact, type Fact } from "../core/facts.ts";
import { type Halt, wait } from "../core/results.ts";
import { Metadata, metadataOf } from "../core/stages.ts";
import { type AnyStep, type InputOf, type NeedsOf, type OutputsOf, type Step, step } from "../core/step.ts";
import { Ground, Head, Judged, Rejected } from "./facts.ts";

/** The count of the run's retries that the branches have been given. */
const BranchesRetried = defineFact<number>("parallel.retried");

type Every<Each> = (Each extends unknown ? (each: Each) => void : never) extends (all: infer All) => void
  ? All
  : never;
type Input<Branches> = Every<{ [Name in keyof Branches]: { of: InputOf<Branches[Name]> } }[keyof Branches]>;
type Needs<Branches> = Every<{ [Name in keyof Branches]: { of: NeedsOf<Branches[Name]> } }[keyof Branches]>;
type Unwrap<Wrapped> = Wrapped extends { of: infer Value } ? Value : never;

/**
 * Runs each branch as a child on its own queue, with this run's input, outputs and metadata, and joins them.
 * If one halts, the rest finish first, and a retry repeats only those that halted.
 */
export function parallel<Branches extends Record<string, AnyStep>>(
  branches: Branches,
): Step<Unwrap<Input<Branches>>, Unwrap<Needs<Branches>>, "ok", OutputsOf<Branches>>;
export function parallel(branches: Record<string, AnyStep>): AnyStep {
  return step({
    kind: "parallel",
    branches,
    async run(context: StepContext<unknown, Record<string, unknown>>) {
      const { children, input, retries } = context;
      const childName = (branch: string) => `${branch}.${context.visitId}`;
      const lastSeen = context.recorded(BranchesRetried).at(-1);

      if (lastSeen !== retries) {
        for (const branch of Object.keys(branches)) {
          const workflow = branchWorkflowName(context.workflow, context.step, branch);
          await children.start(childName(branch), { workflow, input, ...inheritanceOf(context) });
          if (lastSeen !== undefined)
            await children.retry(childName(branch), { input, facts: latestFact(context, Ground) });
        }
        await context.record(BranchesRetried(retries));
      }

      const states = Object.keys(branches).map((branch) => ({ branch, ...children.get(childName(branch)) }));
      const running = states.filter(({ status }) => status === "running").map(({ branch }) => branch);
      if (running.length > 0) return wait(`Waiting for ${running.join(" and ")}.`);

      const halted = states.filter(({ status }) => status !== "passed");
      if (halted[0]) {
        const message = halted.map(({ reason }) => reason?.message).join("\n\n");
        const code = halted[0].reason?.code ?? "halted";
        if (halted.every(({ asking }) => asking)) return wait(message, { needs: code });
        const status = halted.every((child) => child.status === "blocked") ? "blocked" : "failed";
        const halt: Halt = { kind: "halt", status, reason: { code, message } };
        return halt;
      }
      return {
        outcome: "ok",
        output: Object.fromEntries(states.map(({ branch, output }) => [branch, output])),
        facts: mergedMetadata(context, states),
      };
    },
  });
}

/** What a child needs to see the run as its parent does. */
export function inheritanceOf(run: RunView<unknown, Record<string, unknown>>): Inheritance {
  const facts = [Head, Judged, Rejected, Metadata, Ground].flatMap((type) => latestFact(run, type));
  return { outputs: run.outputs, outcomes: run.outcomes, facts };
}

function latestFact(run: RunView, { factName }: { factName: string }): Fact[] {
  const data = run.latest(defineFact(factName));
  return data === undefined ? [] : [{ name: factName, data }];
}

/** Of two branches that changed the same key, the one that is named later wins. */
function mergedMetadata(run: RunView, branches: readonly Partial<Child>[]): Fact[] {
  const before = metadataOf(run);
  const changed = branches
    .flatMap(({ metadata = {} }) => Object.entries(metadata))
    .filter(([key, value]) => !isDeepStrictEqual(value, before[key]));
  return changed.length > 0 ? [Metadata({ ...before, ...Object.fromEntries(changed) })] : [];
}
