// The package's entry point: what workflows are written against, the built-in ones, and the means to operate runs.
import {
  type CompareOptions,
  type Comparison,
  runChallenge as runWith,
} from "../src/client/challenges/compare.ts";
import {
  type Draft,
  draftChallenge as draftWith,
  type DraftOptions,
} from "../src/client/challenges/draft.ts";
import { type Client, type ConnectOptions, connect as connectWith } from "../src/client/client.ts";
import { builtInWorkflows } from "../workflows/index.ts";

export * from "../src/index.ts";
export { feature } from "../workflows/feature.ts";
export type { FeatureSteps } from "../workflows/feature/steps.ts";

export { listChallenges } from "../src/client/challenges/scenario.ts";
export type { HandoffRequest } from "../src/client/collaboration/handoff-input.ts";
export type { HandoffView, Metrics } from "../src/client/collaboration/handoff-view.ts";
export type { ReviewView } from "../src/client/collaboration/review-view.ts";
export type { RunExport } from "../src/client/export.ts";
export type { PilotSummary } from "../src/client/pilot-summary.ts";
export type { RunResult } from "../src/client/result.ts";
export type { Feedback, ReviewRequest } from "../src/client/reviews.ts";
export type { RunUpdate } from "../src/client/watch.ts";
export type { Client, Comparison };

/** Opens the repository with the built-in workflows, those of its config, and any that are given. */
export function connect(options?: ConnectOptions): Promise<Client> {
  return connectWith(options, builtInWorkflows);
}

/** As `greenbranch challenge run`. */
export function runChallenge(name: string, options: CompareOptions = {}): Promise<Comparison> {
  return runWith(name, options, builtInWorkflows);
}

/** As `greenbranch challenge new`. */
export function draftChallenge(options: DraftOptions = {}): Promise<Draft> {
  return draftWith(options, builtInWorkflows);
}
