import { totalOf } from "../core/accounts.ts";
import type { RunStatus } from "../core/context.ts";
import type { Reason } from "../core/results.ts";
import { reasonOf, type RunState, statusOf } from "../core/state.ts";

const SUMMARY_FORMAT = 1;

/** A run as of its last change of status. */
export interface RunSummary {
  readonly format: number;
  readonly runId: string;
  readonly parentId?: string;
  readonly workflow: string;
  readonly subject?: string;
  readonly title?: string;
  readonly status: RunStatus;
  readonly reason?: Reason;
  readonly ended: boolean;
  readonly step: string;
  readonly visitId: number;
  readonly spentUsd: number;
  readonly startedAt: number;
  readonly updatedAt: number;
}

export function summarize(state: RunState): RunSummary {
  const { id: runId, workflow, subject, title, startedAt, updatedAt } = state;
  const standing = { status: statusOf(state), reason: reasonOf(state), step: state.visit.step };
  return {
    format: SUMMARY_FORMAT,
    runId,
    parentId: state.parent?.runId,
    workflow,
    subject,
    title,
    ...standing,
    ended: state.ending !== undefined,
    visitId: state.visit.id,
    spentUsd: totalOf(state).spentUsd,
    startedAt,
    updatedAt,
  };
}

/** The summary of a run that has been removed is null. */
export function parseSummaries(stored: readonly (string | null)[]): RunSummary[] {
  return stored.filter((json) => json !== null).map((json): RunSummary => JSON.parse(json));
}
