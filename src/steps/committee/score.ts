import type { StepContext } from "../../core/context.ts";
import type { StepResult } from "../../core/results.ts";
import { type Step, step } from "../../core/step.ts";
import type { Assignment } from "../assignment.ts";
import { joinBranches } from "../branches.ts";
import { sections } from "../briefing.ts";
import { Rejected, Reported } from "../facts.ts";
import { headOf } from "../head.ts";
import { type Balance, balancedScore } from "./balance.ts";
import type { Measurement } from "./measure.ts";
import { type Evidence, seat } from "./seat.ts";

export interface StakeholderScore extends Measurement {
  readonly name: string;
  readonly role: string;
  readonly weight: number;
  /** A model's score is an opinion, where a command's is a measurement. */
  readonly source: "command" | "model";
}

export interface Committee extends Balance {
  readonly scores: readonly StakeholderScore[];
}

const DEFAULT_THRESHOLD = 80;

/**
 * Has each of the task's stakeholders score the head, as children that see nothing of each other.
 * `evidence` is what a model that scores for a stakeholder is shown.
 */
export function score<Needs = unknown>({
  evidence,
}: {
  readonly evidence: Evidence<Needs>;
}): Step<Assignment, Needs, "accepted" | "rejected", Committee> {
  return step({
    kind: "score",
    branches: { stakeholder: seat(evidence) },
    async run(
      context: StepContext<Assignment, Needs>,
    ): Promise<StepResult<"accepted" | "rejected", Committee>> {
      const { task, settings } = context.input;
      const joined = await joinBranches<Measurement>(
        context,
        task.stakeholders.map((stakeholder, index) => ({
          name: `stakeholder-${index + 1}`,
          branch: "stakeholder",
          outputs: { stakeholder },
        })),
      );
      if ("kind" in joined) return joined;

      const scores = task.stakeholders.flatMap(({ name, role, weight = 1, command }, index) => {
        const source: StakeholderScore["source"] = command === undefined ? "model" : "command";
        const measured = joined[index];
        return measured ? { name, role, weight, source, ...measured } : [];
      });
      const committee = { ...balancedScore(scores), scores };
      const notes = objection(committee, settings.committee?.threshold ?? DEFAULT_THRESHOLD);
      const rejected = notes
        ? [Rejected({ by: "the committee", notes, iteration: headOf(context).iteration })]
        : [];
      return {
        outcome: notes ? "rejected" : "accepted",
        output: committee,
        facts: [Reported({ committee }), ...rejected],
      };
    },
  });
}

/** The feedback of those below the threshold, weakest first. A score that is missing never passes. */
function objection({ score: total, scores }: Committee, threshold: number): string | undefined {
  const unmeasured = scores.some(({ failed }) => failed);
  if (total >= threshold && !unmeasured) return undefined;
  const weakest = scores.filter((each) => each.failed || each.score < threshold);
  return sections(
    unmeasured
      ? "A stakeholder's command gave no score, and nothing passes without one."
      : `The score is ${total}, and ${threshold} is needed. Raise the weakest without lowering the others.`,
    ...weakest
      .toSorted((a, b) => a.score - b.score)
      .map(({ name, role, score: given, source, feedback }) =>
        sections(`### ${name} (${role}): ${given}, by ${source}`, feedback),
      ),
  );
}
