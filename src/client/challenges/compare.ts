import { modelName, resolveAgents } from "../../config/agents.ts";
import { resolveLimits } from "../../config/resolve.ts";
import { SetupError } from "../../core/errors.ts";
import type { Workflow } from "../../core/workflow.ts";
import type { Overrides } from "../../steps/assignment.ts";
import { deviationOf, meanOf, rounded } from "../../steps/committee/balance.ts";
import { type ChallengeOptions, fromOrigin, type Origin } from "./origin.ts";
import { loadScenario } from "./scenario.ts";
import { runTrial, type Trial } from "./trial.ts";

const MAX_TRIALS = 1000;

/** Each is a provider/model or a configured agent. One that is left out is the config's. */
export type Pair = Pick<Overrides, "architect" | "executor">;

export interface CompareOptions extends ChallengeOptions {
  readonly pairs?: readonly Pair[];
  readonly repeat?: number;
  /** For all trials together. Default: the config's cap for a pilot. */
  readonly maxCostUsd?: number;
  readonly onTrial?: (pair: Required<Pair>, trial: Trial) => void;
}

/** One pair's figures, over those of its trials that have a score. They are null if none has. */
export interface Standing extends Required<Pair> {
  readonly score: number | null;
  /** The standard deviation of the scores. */
  readonly spread: number | null;
  readonly costUsd: number | null;
  readonly durationMs: number | null;
  readonly trials: readonly Trial[];
}

export interface Comparison {
  readonly formatVersion: number;
  readonly challenge: string;
  /** Whether an interrupt or the emergency stop cut it short. */
  readonly interrupted: boolean;
  readonly maxTrialCostUsd: number;
  readonly totalCostUsd: number | null;
  /** The best score first. */
  readonly pairs: readonly Standing[];
}

/** Runs a challenge for each pair of models, one trial at a time. */
export function runChallenge(
  name: string,
  options: CompareOptions,
  builtIns: readonly Workflow[],
): Promise<Comparison> {
  return fromOrigin(options, builtIns, (origin) => compare(origin, name, options));
}

async function compare(origin: Origin, name: string, options: CompareOptions): Promise<Comparison> {
  const { checkAgents } = await import("../../agents/readiness.ts");
  const { pairs = [{}], repeat = 1 } = options;
  const { signal } = origin;
  const count = pairs.length * repeat;
  if (!Number.isInteger(repeat) || count < 1 || count > MAX_TRIALS) {
    throw new SetupError(`Pairs times repeats must make 1 to ${MAX_TRIALS} trials, not ${count}.`);
  }
  const scenario = await loadScenario(name, origin.cwd);
  const limits = resolveLimits(origin.config);
  // Equal shares, or a late trial would lose for want of the money that an early one spent.
  const share = (options.maxCostUsd ?? limits.maxPilotCostUsd) / count;
  const maxCostUsd = options.maxCostUsd === undefined ? Math.min(share, limits.maxCostUsd) : share;

  // A misspelt second pair must not be found after the first has been paid for.
  const entrants = pairs.map((pair) => {
    const { agents } = resolveAgents(origin.config, origin.env, pair);
    checkAgents(agents, origin.env);
    const nameOf = (role: keyof Pair) => pair[role] ?? (agents[role] ? modelName(agents[role]) : role);
    const trials: Trial[] = [];
    return { pair, names: { architect: nameOf("architect"), executor: nameOf("executor") }, trials };
  });
  for (let round = 0; round < repeat && !signal.aborted; round++) {
    for (const { pair, names, trials } of entrants) {
      if (signal.aborted) break;
      const trial = await runTrial(origin, scenario, { ...pair, maxCostUsd });
      trials.push(trial);
      options.onTrial?.(names, trial);
    }
  }

  return {
    formatVersion: 1,
    challenge: scenario.name,
    interrupted: signal.aborted,
    maxTrialCostUsd: maxCostUsd,
    totalCostUsd: costOf(entrants.flatMap(({ trials }) => trials)),
    pairs: entrants
      .map(({ names, trials }) => ({ ...names, ...figuresOf(trials), trials }))
      .sort((a, b) => (b.score ?? -1) - (a.score ?? -1)),
  };
}

/** Unknown if any part is, or a pair that reports nothing would look the cheapest. */
function costOf(trials: readonly Trial[], dividedBy = 1): number | null {
  const costs = trials.flatMap(({ costUsd }) => costUsd ?? []);
  if (costs.length < trials.length) return null;
  return Number((costs.reduce((sum, cost) => sum + cost, 0) / dividedBy).toFixed(9));
}

function figuresOf(trials: readonly Trial[]) {
  const scored = trials.flatMap(({ score, ...rest }) => (score === null ? [] : { score, ...rest }));
  if (scored.length === 0) return { score: null, spread: null, costUsd: null, durationMs: null };
  const scores = scored.map(({ score }) => score);
  return {
    score: rounded(meanOf(scores)),
    spread: rounded(deviationOf(scores)),
    costUsd: costOf(scored, scored.length),
    durationMs: Math.round(meanOf(scored.map(({ durationMs }) => durationMs))),
  };
}
