export type { Count, Panel, Vote } from "../steps/review/ballot.ts";
export { review } from "../steps/review/step.ts";
export { reviewWorkflow } from "../steps/review/workflow.ts";
export { handoffWorkflow } from "../steps/handoff/workflow.ts";
export type { SequenceDefinition } from "../steps/sequence/definition.ts";
export { loadSequence, sequence } from "../steps/sequence/load.ts";
