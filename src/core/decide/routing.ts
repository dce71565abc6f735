import { ANY_OUTCOME } from "../catalogue.ts";
import { SetupError } from "../errors.ts";
import type { Change } from "../events.ts";
import { evolve } from "../evolve.ts";
import { fail, type Halt } from "../results.ts";
import { type RunState, viewOf } from "../state.ts";
import type { Node, Target, Workflow } from "../workflow.ts";

export function nodeOf(workflow: Workflow, step: string): Node {
  const node = workflow.nodes.get(step);
  if (!node) throw new SetupError(`Workflow "${workflow.name}" has no step "${step}".`);
  return node;
}

/** Where an outcome leads, given the state after the step's completion. */
export function route(workflow: Workflow, state: RunState, outcome: string): Change {
  const { step } = state.visit;
  const { next } = nodeOf(workflow, step);
  const target = Object.hasOwn(next, outcome) ? next[outcome] : next[ANY_OUTCOME];
  if (target === undefined) {
    return ended(fail("unrouted-outcome", `"${step}" ended as "${outcome}", which leads nowhere.`), step);
  }
  return goTo(workflow, state, target, step);
}

function goTo(workflow: Workflow, state: RunState, target: Target, from: string): Change {
  if (typeof target === "string") return enter(workflow, state, target);
  if ("kind" in target && target.kind === "done") return { type: "run.ended", status: "passed" };
  return ended(compute(target, state), from);
}

export function enter(workflow: Workflow, state: RunState, step: string, pastLimit = false): Change {
  const node = nodeOf(workflow, step);
  if (node.when && !compute(node.when, state)) return goTo(workflow, state, node.otherwise, step);
  const limit = pastLimit ? Infinity : compute(node.limit ?? Infinity, state);
  if ((state.visits[step] ?? 0) < limit) return { type: "step.entered", step, queue: node.step.queue };
  const atLimit = node.atLimit ?? fail("max-visits", `"${step}" has had its limit of ${limit} visits.`);
  return ended(compute(atLimit, state), step);
}

export function ended({ status, reason }: Halt, retryAt?: string): Change {
  return { type: "run.ended", status, reason, retryAt };
}

export function after(state: RunState, changes: readonly Change[], at: number): RunState {
  return changes.reduce((next, change) => evolve(next, { ...change, at }), state);
}

function compute<Value extends boolean | number | Halt>(
  value: Value | ((run: never) => Value),
  state: RunState,
): Value {
  // The router's types have already tied this function to the run's input and outputs.
  return typeof value === "function" ? value(viewOf(state) as never) : value;
}
