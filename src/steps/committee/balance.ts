export interface Weighted {
  readonly score: number;
  readonly weight: number;
}

export interface Balance {
  readonly score: number;
  readonly mean: number;
  readonly balanceBonus: number;
}

const MAX_BONUS = 10;

/** The weighted mean plus a bonus for even scores. Weights play no part in the bonus: neglect of anyone counts. */
export function balancedScore(scores: readonly Weighted[]): Balance {
  const values = scores.map(({ score }) => score);
  const plainMean = meanOf(values);
  const bonus = plainMean === 0 ? 0 : Math.max(0, MAX_BONUS * (1 - deviationOf(values) / plainMean));
  const mean = weightedMean(scores);
  return { score: rounded(mean + bonus), mean: rounded(mean), balanceBonus: rounded(bonus) };
}

export function weightedMean(scores: readonly Weighted[]): number {
  return sum(scores.map(({ score, weight }) => score * weight)) / sum(scores.map(({ weight }) => weight));
}

export function meanOf(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The population standard deviation. */
export function deviationOf(values: readonly number[]): number {
  const mean = meanOf(values);
  return Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)));
}

export function rounded(value: number): number {
  return Number(value.toFixed(2));
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
