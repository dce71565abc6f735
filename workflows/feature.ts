import { Assignment, done, headOf, type Workflow, workflow } from "../src/index.ts";
import { agentKeepsGate, designIsApproved, hasReviewers, personKeepsGate } from "./feature/approvals.ts";
import { iterationLimit, outOfIterations } from "./feature/policy.ts";
import { type FeatureSteps, steps } from "./feature/steps.ts";

const requires = ["prepare"] as const;
const verdict = <Next extends string>(approved: Next) => ({ approved, rejected: "implement" }) as const;

/**
 * Design, implement, gate, repair, review, deliver. An iteration is one visit to `implement`.
 * `approveDesign`, `panel`, `finalReview` and `gatekeeper` are entered only if the config's `reviews` asks for them.
 */
export const feature: Workflow<Assignment, FeatureSteps> = workflow("feature", {
  input: Assignment,
  steps,
  start: "prepare",
})
  .at("prepare", { next: { ok: "implement" } })
  .at("approveDesign", { requires, limit: 20, next: { approved: "implement", rejected: "redesign" } })
  .at("implement", {
    requires,
    when: designIsApproved,
    otherwise: "approveDesign",
    limit: iterationLimit,
    atLimit: outOfIterations,
    next: { ok: "gate" },
  })
  .at("gate", {
    requires,
    next: {
      passed: "review",
      fixable: "fix",
      trivial: "implement",
      tactical: "implement",
      strategic: "redesign",
      unclear: "triage",
    },
  })
  .at("fix", { limit: (run) => headOf(run).iteration + 1, next: { ok: "gate" } })
  .at("triage", { requires, next: { repair: "implement", redesign: "redesign" } })
  .at("redesign", { requires, next: { ok: "implement" } })
  .at("review", { requires, next: verdict("panel") })
  .at("panel", { requires, when: hasReviewers, otherwise: "finalReview", next: verdict("finalReview") })
  .at("finalReview", { requires, when: agentKeepsGate, otherwise: "gatekeeper", next: verdict("deliver") })
  .at("gatekeeper", { requires, when: personKeepsGate, otherwise: "deliver", next: verdict("deliver") })
  .at("deliver", { requires, next: { ok: done } });
