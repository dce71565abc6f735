export type { PilotSummary } from "../client/pilot-summary.ts";
export { batch, type BatchOutput } from "../steps/batch/batch.ts";
export { Batch } from "../steps/batch/input.ts";
export { type Rehearsal, rehearse } from "../steps/rehearse.ts";
