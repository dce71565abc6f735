import type { Usage } from "./tally.ts";

export function dollars(usd: number | null): string {
  if (usd === null) return "cost unknown";
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** Keeps what providers reported apart from what is only an upper bound. */
export function describeCost({ costUsd, knownCostUsd, estimatedCostUsd }: Usage): string {
  if (costUsd === null)
    return knownCostUsd > 0 ? `${dollars(knownCostUsd)} + an unknown cost` : dollars(null);
  if (!estimatedCostUsd) return dollars(costUsd);
  const bound = `up to ${dollars(estimatedCostUsd)} unreported`;
  return costUsd > estimatedCostUsd ? `${dollars(costUsd - estimatedCostUsd)} + ${bound}` : bound;
}
