export type { Stakeholder } from "../plans/task.ts";
export { balancedScore } from "../steps/committee/balance.ts";
export {
  type Decision,
  decisionFields,
  describeStakeholders,
  renderDecision,
} from "../steps/committee/decision.ts";
