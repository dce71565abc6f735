import type { RunView } from "../../core/context.ts";
import { defineFact } from "../../core/facts.ts";
import { type Artifact, latestByName } from "../artifacts/artifact.ts";
import type { Files } from "../artifacts/tree.ts";
import { agentNamed } from "../crew.ts";
import { type HandoffInput, hasChecks, type Terms } from "./terms.ts";

const DEFAULT_ROUNDS = 3;

export type Deed =
  | { readonly kind: "accepted"; readonly byWorker: boolean }
  | {
      readonly kind: "completed";
      readonly notes: string;
      readonly artifacts: readonly Artifact[];
      /** Everything as it now stands. */
      readonly files: Files;
    }
  | { readonly kind: "rejected"; readonly notes: string }
  | { readonly kind: "passed" }
  | { readonly kind: "returned"; readonly reasons: readonly string[] };

export type Act = Deed & { readonly agent: string; readonly at: number };

/** What a person did, as a signal. */
export const Acted = defineFact<Act>("handoff.acted");

/** Every act so far in order, people's among them, and how many signals those were. */
export const History = defineFact<{ readonly acts: readonly Act[]; readonly signals: number }>(
  "handoff.history",
);

export interface Progress {
  readonly stage: "offered" | "accepted" | "checking" | "completed" | "rejected";
  /** Whose move it is: the receiver's or, after a failed check, the fallback's. */
  readonly holder: string;
  readonly byWorker: boolean;
  /** Whether the checks have yet to pass. */
  readonly unchecked: boolean;
  readonly returns: number;
  /** Why the work was last returned or rejected. */
  readonly reasons: readonly string[];
  /** What the holder said on completing it. */
  readonly summary: string;
  readonly deliverables: readonly Artifact[];
  readonly files: Files;
}

type Run = RunView<HandoffInput>;

/** Includes the signals that no step has seen yet, so that a view is right before any worker has run. */
export function actsOf(run: Run): Act[] {
  const { acts = [], signals = 0 } = run.latest(History) ?? {};
  const unseen = run.signals(Acted).slice(signals);
  return [...acts, ...unseen.map(({ data }) => data)];
}

export function progressOf(run: Run): Progress {
  const { terms, commit } = run.input;
  const opening: Progress = {
    stage: terms.checkFirst ? "checking" : "offered",
    holder: terms.checkFirst ? terms.from : terms.to,
    byWorker: false,
    unchecked: hasChecks(terms.checks),
    returns: 0,
    reasons: [],
    summary: "",
    deliverables: [],
    files: { commit, artifacts: terms.artifacts },
  };
  return actsOf(run).reduce((before, act) => ({ ...before, ...changeBy(act, before, terms) }), opening);
}

function changeBy(act: Act, before: Progress, terms: Terms): Partial<Progress> {
  switch (act.kind) {
    case "accepted":
      return { stage: "accepted", byWorker: act.byWorker };
    case "completed":
      return {
        stage: before.unchecked ? "checking" : "completed",
        summary: act.notes,
        deliverables: latestByName([...before.deliverables, ...act.artifacts]),
        files: act.files,
      };
    case "rejected":
      return { stage: "rejected", reasons: act.notes ? [act.notes] : [] };
    case "passed":
      return {
        unchecked: false,
        reasons: [],
        ...(terms.checkFirst ? { stage: "offered", holder: terms.to, returns: 0 } : { stage: "completed" }),
      };
    case "returned": {
      const holder = terms.fallback ?? before.holder;
      const hadAccepted = holder === before.holder && !(terms.checkFirst && before.returns === 0);
      return {
        stage: hadAccepted ? "accepted" : "offered",
        holder,
        returns: before.returns + 1,
        reasons: act.reasons,
      };
    }
  }
}

/** Work that keeps failing its checks is left to a person, so that no more is spent on it. */
export function isWorkersTurn(run: Run): boolean {
  const { terms, settings } = run.input;
  const { stage, holder, byWorker, returns } = progressOf(run);
  if (terms.manual || !agentNamed(settings, holder)) return false;
  if (returns >= (settings.limits.maxIterations ?? DEFAULT_ROUNDS)) return false;
  return stage === "offered" || (stage === "accepted" && byWorker);
}

/** The promised files that would still be missing with these delivered. */
export function undelivered(run: Run, artifacts: readonly Artifact[]): string[] {
  const { unchecked, deliverables } = progressOf(run);
  const { checkFirst, creates } = run.input.terms;
  // The promise is the receiver's, who has yet to get the work.
  if (checkFirst && unchecked) return [];
  return creates.filter((name) => ![...deliverables, ...artifacts].some((each) => each.name === name));
}
