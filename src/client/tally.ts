import { ModelCall } from "../agents/facts.ts";
import { isFact } from "../core/facts.ts";
import type { Baseline, Verdict } from "../gates/verdict.ts";
import { BaseJudged, Designed, Judged, Rejected, Reported } from "../steps/facts.ts";
import type { Entry } from "./reader.ts";
import { Stages } from "./stages.ts";

export interface Usage {
  readonly modelCalls: number;
  /** Cached tokens included. */
  readonly inputTokens: number;
  readonly cachedTokens: number;
  readonly outputTokens: number;
  /** Null when an external agent reported no cost for some of its work. */
  readonly costUsd: number | null;
  /** The part of the cost that is known. */
  readonly knownCostUsd: number;
  /** The part that no provider reported: calls that broke off, at their worst case. Absent if there were none. */
  readonly estimatedCostUsd?: number;
}

export interface Iteration extends Pick<Verdict, "passed" | "class" | "gates" | "findings"> {
  readonly commit: string;
  readonly coverage: Verdict["coverage"];
  /** Set when the gates passed but a reviewer or a person sent the work back. */
  readonly rejected?: { readonly by: string; readonly notes: string };
}

export const noUsage: Usage = {
  modelCalls: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  knownCostUsd: 0,
};

export function addUsage(a: Usage, b: Usage): Usage {
  const knownCostUsd = addDollars(a.knownCostUsd, b.knownCostUsd);
  const estimatedCostUsd = addDollars(a.estimatedCostUsd, b.estimatedCostUsd);
  return {
    modelCalls: a.modelCalls + b.modelCalls,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: a.costUsd === null || b.costUsd === null ? null : knownCostUsd,
    knownCostUsd,
    ...(estimatedCostUsd > 0 && { estimatedCostUsd }),
  };
}

function addDollars(a = 0, b = 0): number {
  return Number((a + b).toFixed(9));
}

export function usageOf(call: ModelCall): Usage {
  const { inputTokens, cachedTokens, outputTokens, costUsd, unpriced, estimated } = call;
  return {
    modelCalls: 1,
    inputTokens,
    cachedTokens,
    outputTokens,
    costUsd: unpriced ? null : costUsd,
    knownCostUsd: costUsd,
    ...(estimated && { estimatedCostUsd: costUsd }),
  };
}

/** Folds the facts of a run and its branches. */
export class Tally {
  readonly usageByRole = new Map<string, Usage>();
  readonly stages = new Stages();
  readonly iterations = new Map<number, Iteration>();
  /** A person's rejection is always followed by one more. */
  grantedIterations = 0;
  /** Unset while the run goes on. Signals may still be journalled after it. */
  endedAt: number | undefined;
  design: Designed | undefined;
  baseline: Baseline | undefined;
  reported: Readonly<Record<string, unknown>> = {};

  get usage(): Usage {
    return [...this.usageByRole.values()].reduce(addUsage, noUsage);
  }

  add(entry: Entry): void {
    const { event, branch } = entry;
    this.stages.add(entry);
    if (!branch && event.type === "run.ended") this.endedAt = event.at;
    if (!branch && event.type === "run.retried") this.endedAt = undefined;
    if (event.type === "run.retried" && event.restart) this.iterations.clear();
    if (event.type !== "fact") return;
    if (isFact(event, ModelCall)) {
      const { role } = event.data;
      this.usageByRole.set(role, addUsage(this.usageByRole.get(role) ?? noUsage, usageOf(event.data)));
    } else if (isFact(event, Designed)) {
      this.design = event.data;
    } else if (isFact(event, Reported)) {
      this.reported = { ...this.reported, ...event.data };
    } else if (isFact(event, BaseJudged)) {
      this.baseline = event.data;
    } else if (isFact(event, Judged)) {
      const { iteration, commit, verdict } = event.data;
      const { passed, gates, findings, coverage } = verdict;
      this.iterations.set(iteration, { passed, class: verdict.class, commit, gates, findings, coverage });
    } else if (isFact(event, Rejected)) {
      const { iteration, by, notes, byPerson } = event.data;
      if (byPerson) this.grantedIterations = iteration + 1;
      const judged = this.iterations.get(iteration);
      if (judged) this.iterations.set(iteration, { ...judged, rejected: { by, notes } });
    }
  }
}
