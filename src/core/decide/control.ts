import { type Catalogue, workflowNamed } from "../catalogue.ts";
import type { RetryChanges } from "../context.ts";
import { SetupError } from "../errors.ts";
import { type Change, JOURNAL_FORMAT, type RunStarted } from "../events.ts";
import type { Fact } from "../facts.ts";
import { isAsking } from "../state.ts";
import { parseInput, type Workflow } from "../workflow.ts";
import { whyUnfit } from "./attempts.ts";
import { type Decision, factChanges } from "./decision.ts";
import { after, enter, nodeOf } from "./routing.ts";

export type StartRequest = Omit<RunStarted, "type" | "format" | "workflow" | "shape">;

export function start(workflow: Workflow, request: StartRequest): Change[] {
  const { name, shape, graph } = workflow;
  const input = parseInput(workflow, request.input);
  return [
    { type: "run.started", format: JOURNAL_FORMAT, workflow: name, shape, ...request, input },
    { type: "step.entered", step: graph.start, queue: nodeOf(workflow, graph.start).step.queue },
  ];
}

/** A pause takes hold at the step's next write, so that no paid call is cut, unless it is `atOnce`. */
export function pause(by: string, atOnce: boolean): Decision {
  return ({ ending, paused }) =>
    ending || (paused && (paused.atOnce || !atOnce))
      ? []
      : [{ type: "run.paused", by: paused?.by ?? by, atOnce }];
}

export function resume(by: string): Decision {
  return ({ paused }) => (paused ? [{ type: "run.resumed", by }] : []);
}

export function cancel(by: string): Decision {
  const reason = { code: "cancelled", message: `Cancelled by ${by}.` };
  return ({ ending }) =>
    ending && ending.status !== "blocked"
      ? []
      : [{ type: "run.ended", status: "cancelled", reason, retryAt: ending?.retryAt }];
}

export function signal(by: string, { name, data }: Fact): Decision {
  return () => [{ type: "signal", name, data, by }];
}

/** Continues a run that has ended or waits for a person. One that is under way is left alone, so racing retries make one. */
export function retry(catalogue: Catalogue, by: string, changes: RetryChanges = {}): Decision {
  return (state, now) => {
    const { ending } = state;
    const { maxCostUsd, restart, facts, from, pastLimit } = changes;
    if (ending ? ending.status === "passed" && from === undefined : !isAsking(state)) return [];
    const why = whyUnfit(catalogue, state);
    if (why) throw new SetupError(`Run ${state.id} cannot be retried here. ${why}`);

    const workflow = workflowNamed(catalogue, state.workflow);
    const input = changes.input === undefined ? undefined : parseInput(workflow, changes.input);
    const retried: Change[] = [
      { type: "run.retried", by, input, maxCostUsd, restart },
      ...factChanges(facts),
    ];
    const step = restart ? workflow.graph.start : (from ?? ending?.retryAt);
    if (step === undefined) return retried;
    const ready = after(state, retried, now);
    // A jump can skip what every route to the step would have passed through.
    const skipped = nodeOf(workflow, step).requires?.find((name) => !Object.hasOwn(ready.outputs, name));
    if (from !== undefined && skipped !== undefined) {
      throw new SetupError(
        `Run ${state.id} cannot go to "${step}" before "${skipped}" is done. Retry it first.`,
      );
    }
    return [...retried, enter(workflow, ready, step, pastLimit)];
  };
}
