import { totalOf } from "../../core/accounts.ts";
import type { RunView } from "../../core/context.ts";
import { type RunState, viewOf } from "../../core/state.ts";
import type { Artifact } from "../../steps/artifacts/artifact.ts";
import { actsOf, isWorkersTurn, progressOf } from "../../steps/handoff/progress.ts";
import type { HandoffInput, Terms } from "../../steps/handoff/terms.ts";
import { isStuck } from "./advance.ts";

export interface HandoffView extends Terms {
  readonly formatVersion: 1;
  readonly id: string;
  /** Whose move it is: the receiver's or, after a failed check, the fallback's. */
  readonly to: string;
  readonly status: "pending" | "in_progress" | "completed" | "rejected";
  /** Who must act for it to go on. Null once it is over. */
  readonly waitsFor: "person" | "worker" | null;
  readonly overdue: boolean;
  /** Why the work was last returned or rejected, or why a worker gave up. */
  readonly reasons: readonly string[];
  readonly summary: string;
  readonly deliverables: readonly Artifact[];
  /** The commit under the deliverables. A model's holds them, and its deletions too. */
  readonly commit: string | null;
  readonly history: readonly { readonly event: string; readonly agent: string; readonly time: string }[];
  readonly spentUsd: number;
  readonly maxCostUsd: number;
  readonly createdAt: string;
}

export interface Metrics {
  readonly total_handoffs: number;
  readonly pending_handoffs: number;
  readonly in_progress_handoffs: number;
  readonly completed_handoffs: number;
  readonly rejected_handoffs: number;
  /** Every entry in every handoff's history. */
  readonly collaboration_events: number;
  /** Those who send or hold a handoff that is not over. */
  readonly active_agents: number;
}

const statusByStage = {
  offered: "pending",
  accepted: "in_progress",
  checking: "in_progress",
  completed: "completed",
  rejected: "rejected",
} as const;

export function handoffOf(run: RunState): RunView<HandoffInput> {
  return viewOf(run) as RunView<HandoffInput>;
}

export function viewHandoff(run: RunState): HandoffView {
  const handoff = handoffOf(run);
  const { terms, settings } = handoff.input;
  const { stage, holder, reasons, summary, deliverables, files } = progressOf(handoff);
  const cancelled = run.ending?.status === "cancelled" && stage !== "completed";
  const status = cancelled ? "rejected" : statusByStage[stage];
  const isOpen = status === "pending" || status === "in_progress";
  const workerCan = !isStuck(run) && (stage === "checking" || isWorkersTurn(handoff));
  const trouble = (cancelled || isStuck(run)) && run.ending?.reason ? [run.ending.reason.message] : [];
  const acts = [{ kind: "created", agent: terms.from, at: run.startedAt }, ...actsOf(handoff)];
  return {
    formatVersion: 1,
    id: run.id,
    ...terms,
    to: holder,
    status,
    waitsFor: isOpen ? (workerCan ? "worker" : "person") : null,
    overdue: isOpen && terms.deadline !== null && dueAt(terms.deadline) < Date.now(),
    reasons: [...reasons, ...trouble],
    summary,
    deliverables,
    commit: files.commit,
    history: acts.map(({ kind, agent, at }) => ({ event: kind, agent, time: new Date(at).toISOString() })),
    spentUsd: totalOf(run).spentUsd,
    maxCostUsd: settings.limits.maxCostUsd,
    createdAt: new Date(run.startedAt).toISOString(),
  };
}

/** A date without a time lasts to its end, where the reader is. */
function dueAt(deadline: string): number {
  return Date.parse(deadline.includes("T") ? deadline : `${deadline}T23:59:59`);
}

export function metricsOf(handoffs: readonly HandoffView[]): Metrics {
  const count = (status: HandoffView["status"]) => handoffs.filter((each) => each.status === status).length;
  const active = handoffs.flatMap(({ waitsFor, from, to }) => (waitsFor ? [from, to] : []));
  return {
    total_handoffs: handoffs.length,
    pending_handoffs: count("pending"),
    in_progress_handoffs: count("in_progress"),
    completed_handoffs: count("completed"),
    rejected_handoffs: count("rejected"),
    collaboration_events: handoffs.reduce((sum, { history }) => sum + history.length, 0),
    active_agents: new Set(active).size,
  };
}
