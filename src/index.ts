export { connect, type Client } from "./client/client.ts";
export type { RunResult } from "./client/result.ts";

export { type Child, defineService, type RunStatus, type RunView, type StepContext } from "./core/context.ts";
export { SetupError } from "./core/errors.ts";
export { defineFact, type Fact } from "./core/facts.ts";
export { block, fail, type Halt, wait } from "./core/results.ts";
export { type RunState, statusOf } from "./core/state.ts";
export { type Step, step } from "./core/step.ts";
export { done, type Workflow, workflow } from "./core/workflow.ts";

export { type Engine, openEngine } from "./engine/engine.ts";

export { describeBaseline, describeVerdict, summarizeVerdict } from "./gates/report.ts";
export type { Baseline, Verdict } from "./gates/verdict.ts";
export type { Task } from "./plans/task.ts";

export { agent, type PromptView } from "./steps/agent.ts";
export { Assignment } from "./steps/assignment.ts";
export { baseline } from "./steps/baseline.ts";
export { bullets, section, sections } from "./steps/briefing.ts";
export { deliver } from "./steps/deliver.ts";
export { Designed, Documents, Judged, Rejected, Reported } from "./steps/facts.ts";
export { canFix, fix } from "./steps/fix.ts";
export { gate } from "./steps/gate.ts";
export { headOf } from "./steps/head.ts";
export { lastProgress } from "./steps/judgement.ts";
export { parallel } from "./steps/parallel.ts";

export * from "./api/pilot.ts";
export * from "./api/handoffs.ts";
export * from "./api/authoring.ts";
export * from "./api/stakeholders.ts";
