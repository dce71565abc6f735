// Defining workflows
export { type Child, defineService, type RunStatus, type RunView, type StepContext } from "./core/context.ts";
export { SetupError } from "./core/errors.ts";
export { defineFact, type Fact } from "./core/facts.ts";
export { shortHash } from "./core/hash.ts";
export { block, fail, type Halt, type Reason, type Wait, wait } from "./core/results.ts";
export { metadataOf, missingStages, setMetadata, stageStatus, type StageStatus } from "./core/stages.ts";
export { type RunState, statusOf } from "./core/state.ts";
export { type OutputsOf, step, type Step } from "./core/step.ts";
export { done, extend, type Router, workflow, type Workflow } from "./core/workflow.ts";
export { z } from "zod";

// Ready-made steps, and what they read and record
export { ChallengeOutline } from "./client/challenges/outline.ts";
export type { Settings } from "./config/settings.ts";
export { describeBaseline, describeVerdict, summarizeVerdict } from "./gates/report.ts";
export type { Baseline, Verdict } from "./gates/verdict.ts";
export type { Stakeholder, Task } from "./plans/task.ts";
export { agent, type PromptView } from "./steps/agent.ts";
export { type Approval, approval } from "./steps/approval.ts";
export type { Artifact } from "./steps/artifacts/artifact.ts";
export type { ArtifactSource } from "./steps/artifacts/send.ts";
export { Assignment, type Base } from "./steps/assignment.ts";
export { baseline, type OnBase } from "./steps/baseline.ts";
export { batch, type BatchOutput } from "./steps/batch/batch.ts";
export { Batch } from "./steps/batch/input.ts";
export { bullets, section, sections } from "./steps/briefing.ts";
export { balancedScore } from "./steps/committee/balance.ts";
export {
  type Decision,
  decisionFields,
  describeStakeholders,
  renderDecision,
} from "./steps/committee/decision.ts";
export { type Committee, score } from "./steps/committee/score.ts";
export { deliver } from "./steps/deliver.ts";
export { exchange } from "./steps/exchange.ts";
export { Designed, Documents, Judged, Rejected, Reported } from "./steps/facts.ts";
export { canFix, fix } from "./steps/fix.ts";
export { gate } from "./steps/gate.ts";
export { handoffWorkflow } from "./steps/handoff/workflow.ts";
export { headOf } from "./steps/head.ts";
export { lastProgress } from "./steps/judgement.ts";
export { type AgentResponse, message, type Message, replyTo, response, Sent } from "./steps/messages.ts";
export { parallel } from "./steps/parallel.ts";
export { type Rehearsal, rehearse } from "./steps/rehearse.ts";
export type { Count, Panel, Vote } from "./steps/review/ballot.ts";
export { review } from "./steps/review/step.ts";
export { reviewWorkflow } from "./steps/review/workflow.ts";
export type { SequenceDefinition } from "./steps/sequence/definition.ts";
export { loadSequence, sequence } from "./steps/sequence/load.ts";

// The bare engine, for workflows that need no repository
export { type Engine, openEngine } from "./engine/engine.ts";
