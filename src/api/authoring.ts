export { type AgentResponse, type Message, message, replyTo, response, Sent } from "../steps/messages.ts";
export { shortHash } from "../core/hash.ts";
export type { Reason, Wait } from "../core/results.ts";
export { metadataOf, missingStages, setMetadata, type StageStatus, stageStatus } from "../core/stages.ts";
export { extend, type Router } from "../core/workflow.ts";
export { type Approval, approval } from "../steps/approval.ts";
export { exchange } from "../steps/exchange.ts";
