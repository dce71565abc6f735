import type { Children, RunView } from "../../core/context.ts";
import { SetupError } from "../../core/errors.ts";
import { defineFact } from "../../core/facts.ts";
import type { Artifact } from "../artifacts/artifact.ts";

export interface Panel {
  /** A name under `agents` in the config is a model or a program. Any other is a person. */
  readonly reviewers: readonly string[];
  /** Default: every reviewer. */
  readonly minApprovals?: number;
  readonly criteria?: readonly string[];
  /** False makes the review advisory: it stops nothing. */
  readonly blocking?: boolean;
}

/** One version of some work, put to the vote. */
export interface Ballot extends Required<Panel> {
  readonly from: string;
  readonly subject: string;
  /** Tells this ballot from the run's others, even where the same version comes up again. */
  readonly round: number;
  /** A commit, or a digest of the artifacts. */
  readonly version: string;
  readonly artifacts: readonly Artifact[];
}

export interface Vote {
  readonly reviewer: string;
  readonly approval: boolean;
  readonly feedback: string;
  readonly suggestions: readonly string[];
  readonly version: string;
}

export interface Count {
  readonly status: "pending" | "approved" | "rejected";
  readonly votes: readonly Vote[];
  /** Those who may still vote. */
  readonly awaiting: readonly string[];
}

export const BallotOpened = defineFact<Ballot>("review.opened");

/** A person's vote, as a signal. A model's vote is the output of a child. */
export const Voted = defineFact<{ readonly round: number; readonly vote: Vote }>("review.voted");

export function completePanel(panel: Panel): Required<Panel> {
  const { reviewers, minApprovals = reviewers.length, criteria = [], blocking = true } = panel;
  const twice = reviewers.find((name, index) => reviewers.indexOf(name) !== index);
  if (twice !== undefined) throw new SetupError(`The reviewer ${twice} is named twice. Each has one vote.`);
  if (!Number.isInteger(minApprovals) || minApprovals < 1 || minApprovals > reviewers.length) {
    throw new SetupError(
      `The minimum of approvals must be from 1 to the number of reviewers, which is ${reviewers.length}.`,
    );
  }
  return { reviewers, minApprovals, criteria, blocking };
}

export function reviewerChild({ round }: Ballot, reviewer: string): string {
  return `${reviewer}.${round}`;
}

export function countVotes(ballot: Ballot, run: RunView, children: Pick<Children, "get">): Count {
  const { reviewers, minApprovals, round } = ballot;
  const byHand = run.signals(Voted).flatMap(({ data }) => (data.round === round ? data.vote : []));
  const voteOf = (reviewer: string) =>
    byHand.find((vote) => vote.reviewer === reviewer) ??
    (children.get(reviewerChild(ballot, reviewer))?.output as Vote | undefined);

  const votes = reviewers.flatMap((reviewer) => voteOf(reviewer) ?? []);
  const awaiting = reviewers.filter((reviewer) => !voteOf(reviewer));
  const approvals = votes.filter(({ approval }) => approval).length;
  if (approvals >= minApprovals) return { status: "approved", votes, awaiting: [] };
  if (approvals + awaiting.length < minApprovals) return { status: "rejected", votes, awaiting: [] };
  return { status: "pending", votes, awaiting };
}

/** What those who voted against want changed. */
export function objectionsOf({ votes }: Pick<Count, "votes">): { by: string; notes: string } {
  const against = votes.filter(({ approval }) => !approval);
  const notes = against.map(({ reviewer, feedback, suggestions }) =>
    [`${reviewer}: ${feedback || "No reason given."}`, ...suggestions.map((each) => `- ${each}`)].join("\n"),
  );
  return { by: against.map(({ reviewer }) => reviewer).join(" and "), notes: notes.join("\n\n") };
}
