import type { Catalogue } from "../catalogue.ts";
import type { Change } from "../events.ts";
import { fail, type StepResult } from "../results.ts";
import type { RunState } from "../state.ts";
import type { Workflow } from "../workflow.ts";
import { type Decision, factChanges } from "./decision.ts";
import { after, ended, nodeOf, route } from "./routing.ts";

const MAX_TAKEOVERS_WITHOUT_PROGRESS = 5;
const MAX_TAKEOVERS = 50;
const FIRST_RETRY_DELAY_MS = 500;
const MAX_RETRY_DELAY_MS = 60_000;

export interface Claimant {
  readonly worker: string;
  readonly dispatch: number;
}

/** Claims a free step, or one still held by `deadEpoch`. A job that is out of date changes nothing. */
export function claim(catalogue: Catalogue, claimant: Claimant, deadEpoch?: number): Decision {
  return (state) => {
    const { job, holder, step, takeovers, takeoversSinceProgress, refusal } = state.visit;
    if (job?.dispatch !== claimant.dispatch || holder?.epoch !== deadEpoch) return [];
    if (state.paused) return holder ? [{ type: "step.released" }] : [];

    const why = whyUnfit(catalogue, state);
    if (why) return refusal ? [] : [{ type: "step.refused", why }];

    if (
      holder &&
      (takeoversSinceProgress + 1 >= MAX_TAKEOVERS_WITHOUT_PROGRESS || takeovers >= MAX_TAKEOVERS)
    ) {
      const message = `${takeovers + 1} workers died while running "${step}". It may be what kills them, as by using all memory.`;
      return [ended(fail("crash-loop", message))];
    }
    return [{ type: "step.claimed", ...claimant }];
  };
}

export function whyUnfit(catalogue: Catalogue, { workflow, shape }: RunState): string | undefined {
  const known = catalogue.get(workflow);
  if (!known) return `It needs a worker that has the workflow "${workflow}".`;
  if (known.shape === shape) return undefined;
  return `The workflow "${workflow}" has changed since this run began. It needs a worker with that version (shape ${shape}), or a fresh start.`;
}

/** With a `claimant`, a next step on the same queue is claimed in the same write, which saves a hop. */
export function conclude(workflow: Workflow, result: StepResult, claimant?: Claimant): Decision {
  return (state, now) => {
    if ("outcome" in result) {
      const { outcome, output, facts } = result;
      const changes: Change[] = [...factChanges(facts), { type: "step.completed", outcome, output }];
      const next = route(workflow, after(state, changes, now), outcome);
      const carriesOn = next.type === "step.entered" && next.queue === state.visit.queue && !state.paused;
      return [
        ...changes,
        next,
        ...(claimant && carriesOn ? [{ type: "step.claimed", ...claimant } as const] : []),
      ];
    }
    if (result.kind === "halt") return [ended(result, result.afresh ? state.visit.step : undefined)];
    return [{ type: "step.waiting", why: result.why, until: result.until, needs: result.needs }];
  };
}

export function retryOrFail(workflow: Workflow, message: string): Decision {
  return ({ visit: { step, errors } }, now) => {
    const { attempts } = nodeOf(workflow, step).step;
    if (errors + 1 >= attempts) return [ended(fail("step-error", `"${step}" failed: ${message}`))];
    const delay = Math.min(FIRST_RETRY_DELAY_MS * 2 ** errors, MAX_RETRY_DELAY_MS);
    return [{ type: "step.errored", message, retryAt: now + delay }];
  };
}

export const release: Decision = () => [{ type: "step.released" }];
