export type { Count, Panel, Vote } from "../steps/review/ballot.ts";
export { review } from "../steps/review/step.ts";
export { reviewWorkflow } from "../steps/review/workflow.ts";
