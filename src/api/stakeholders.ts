export { type Comparison, runChallenge } from "../client/challenges/compare.ts";
export { draftChallenge } from "../client/challenges/draft.ts";
export { ChallengeOutline } from "../client/challenges/outline.ts";
export { listChallenges } from "../client/challenges/scenario.ts";
export type { Stakeholder } from "../plans/task.ts";
export { balancedScore } from "../steps/committee/balance.ts";
export {
  type Decision,
  decisionFields,
  describeStakeholders,
  renderDecision,
} from "../steps/committee/decision.ts";
export { type Committee, score } from "../steps/committee/score.ts";
