import prettyMs from "pretty-ms";
import type { Comparison, Pair } from "../../client/challenges/compare.ts";
import type { Trial } from "../../client/challenges/trial.ts";
import { dollars, table } from "../text.ts";

export function describeTrial({ architect, executor }: Required<Pair>, trial: Trial): string {
  const rows = trial.dimensions.map(({ name, score, feedback }) => [
    `  ${name}`,
    String(score),
    feedback.replace(/\s+/g, " ").slice(0, 300),
  ]);
  return [
    `${architect} with ${executor}: ${trial.score ?? "no score"}. ${trial.why}`,
    table(rows),
    `  The work is in ${trial.repository}\n`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeComparison(comparison: Comparison): string {
  const { challenge, interrupted, pairs, totalCostUsd, maxTrialCostUsd } = comparison;
  const shown = (value: number | null, format: (value: number) => string) =>
    value === null ? "-" : format(value);
  const rows = pairs.map(({ architect, executor, score, spread, costUsd, durationMs, trials }) => [
    architect,
    executor,
    shown(score, String),
    shown(spread, String),
    shown(costUsd, dollars),
    shown(durationMs, prettyMs),
    `${trials.filter((trial) => trial.score !== null).length} of ${trials.length}`,
  ]);
  const figures = table([["Architect", "Executor", "Score", "Spread", "Cost", "Time", "Scored"], ...rows]);
  const total = totalCostUsd === null ? "an unknown cost" : dollars(totalCostUsd);
  return `${figures}\n\n${challenge}${interrupted ? " (cut short)" : ""}: ${total} in all, with a cap of ${dollars(maxTrialCostUsd)} a trial. Cost and time are means.`;
}
