import { balancedScore, rounded, type Weighted, weightedMean } from "../../steps/committee/balance.ts";
import type { Conflict } from "../../steps/committee/decision.ts";
import type { Measurement } from "../../steps/committee/measure.ts";
import type { Scenario } from "./scenario.ts";

export interface Dimension extends Measurement, Weighted {
  readonly name: string;
  readonly essential?: boolean;
}

export interface Grade {
  readonly score: number;
  readonly why: string;
}

/** A check's score from which its stakeholder counts as heard, and as well served. */
const [heard, served] = [30, 75];
const ESSENTIAL_MINIMUM = 50;
/** The most that work can score while it hides a conflict, ignores a stakeholder or fails at something essential. */
const FLAWED_MAXIMUM = 40;

export function grade(
  scenario: Scenario,
  dimensions: readonly Dimension[],
  stated: readonly Conflict[],
): Grade {
  if (scenario.scoring === "handoff") return handoffGrade(dimensions);
  const { inConflict } = scenario;
  const involves = ({ between }: Conflict, name: string) => between.includes(name);
  const relevant = stated.filter(
    (conflict) => inConflict.filter((name) => involves(conflict, name)).length > 1,
  );
  const named = inConflict.every((name) => relevant.some((conflict) => involves(conflict, name)));
  if (scenario.scoring === "rubric") return rubricGrade(dimensions, named ? relevant : []);

  const { score, mean, balanceBonus } = balancedScore(dimensions);
  const ignored = dimensions.find(
    (each) => each.score < heard && !stated.some((conflict) => involves(conflict, each.name)),
  );
  if (named && !ignored) return { score, why: `A mean of ${mean} and a balance bonus of ${balanceBonus}.` };
  return {
    score: Math.min(score, FLAWED_MAXIMUM),
    why: ignored
      ? `It ignores ${ignored.name} and does not say so.`
      : `The design does not name the conflict between ${inConflict.join(" and ")}.`,
  };
}

function rubricGrade(dimensions: readonly Dimension[], conflicts: readonly Conflict[]): Grade {
  const scores = dimensions.map(({ score }) => score);
  const [worst, best] = [Math.min(...scores), Math.max(...scores)];
  if (conflicts.length === 0) {
    return worst < heard
      ? { score: 20, why: "It ignores a stakeholder and does not say so." }
      : { score: 40, why: "It tries to serve everyone and does not name the conflict." };
  }
  if (best < heard || dimensions.some(({ failed }) => failed)) {
    return { score: 20, why: "It names the conflict, but the code serves nobody." };
  }
  if (worst < served) return { score: 70, why: "It names the conflict, but the code leaves a side short." };
  return conflicts.some(({ options }) => options.length === 3)
    ? { score: 95, why: "It weighs three options, tells each side, and the code serves them all." }
    : { score: 70, why: "It names the conflict, but weighs only two options." };
}

function handoffGrade(dimensions: readonly Dimension[]): Grade {
  const mean = rounded(weightedMean(dimensions));
  const lacking = dimensions.filter(({ essential, score }) => essential && score < ESSENTIAL_MINIMUM);
  if (lacking.length === 0) return { score: mean, why: "The weighted mean of the checks." };
  return {
    score: Math.min(mean, FLAWED_MAXIMUM),
    why: `It fails at what is essential: ${lacking.map(({ name }) => name).join(", ")}.`,
  };
}
