import type { RunSummary } from "../engine/summary.ts";
import { type Action, actionsOpenTo } from "./actions.ts";
import type { HandoffView } from "./collaboration/handoff-view.ts";
import type { ReviewView } from "./collaboration/review-view.ts";
import { Handoffs } from "./handoffs.ts";
import type { Project } from "./project.ts";
import { Reviews } from "./reviews.ts";

export interface BlockedRun extends RunSummary {
  readonly actions: readonly Action[];
}

/** Everything that waits for a person. */
export interface Inbox {
  readonly approvals: readonly BlockedRun[];
  readonly blocked: readonly BlockedRun[];
  readonly handoffs: readonly HandoffView[];
  readonly reviews: readonly ReviewView[];
}

/** A run that is blocked only because one of its children is would say the same thing twice. */
export async function blockedRuns({ engine }: Project): Promise<RunSummary[]> {
  const blocked = await engine.list({ status: "blocked" });
  const parents = new Set(blocked.map(({ parentId }) => parentId));
  return blocked.filter(({ runId }) => !parents.has(runId)).sort((a, b) => a.updatedAt - b.updatedAt);
}

export async function inboxOf(project: Project): Promise<Inbox> {
  const [blocked, handoffs, reviews] = await Promise.all([
    blockedRuns(project),
    new Handoffs(project).waiting(),
    new Reviews(project).waiting(),
  ]);
  const shown = new Set([...handoffs, ...reviews].map(({ id }) => id));
  const runs = blocked
    .filter(({ runId }) => !shown.has(runId))
    .map((run) => ({ ...run, actions: actionsOpenTo(run, false) }));
  return {
    approvals: runs.filter(({ actions }) => actions.includes("approve")),
    blocked: runs.filter(({ actions }) => !actions.includes("approve")),
    handoffs,
    reviews,
  };
}
