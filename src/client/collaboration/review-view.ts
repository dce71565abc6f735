import type { RunView } from "../../core/context.ts";
import { SetupError } from "../../core/errors.ts";
import { isFact } from "../../core/facts.ts";
import { latestIn, type RunState, viewOf } from "../../core/state.ts";
import {
  type Ballot,
  BallotOpened,
  type Count,
  countVotes,
  reviewerChild,
} from "../../steps/review/ballot.ts";
import { ballotOf, type ReviewInput, reviewWorkflow } from "../../steps/review/workflow.ts";
import { isStuck } from "./advance.ts";

export interface ReviewView extends Ballot, Count {
  readonly formatVersion: 1;
  /** Of the review, or of the run that it is a step of. */
  readonly id: string;
  /** Those of `awaiting` whose votes a worker will get. */
  readonly models: readonly string[];
  /** Why a worker gave up on it, or who cancelled it. */
  readonly trouble: string | null;
}

/** Undefined for a review that is a step of another workflow. */
export function standaloneReview(run: RunState): RunView<ReviewInput> | undefined {
  return run.workflow === reviewWorkflow.name ? (viewOf(run) as RunView<ReviewInput>) : undefined;
}

/** The run's latest review. */
export function viewReview(run: RunState): ReviewView {
  const standalone = standaloneReview(run);
  const ballot = standalone ? ballotOf(standalone) : latestIn(run, BallotOpened);
  if (!ballot) throw new SetupError(`${run.id} is not a review, and has had none.`);
  const { status, votes, awaiting } = countVotes(ballot, viewOf(run), run.children);
  const cancelled = status === "pending" && run.ending?.status === "cancelled";
  const isOpen = !cancelled && (standalone !== undefined || isPolling(run));
  return {
    formatVersion: 1,
    id: run.id,
    status: cancelled ? "rejected" : status,
    ...ballot,
    votes,
    awaiting: isOpen ? awaiting : [],
    models: awaiting.filter((name) => run.children.get(reviewerChild(ballot, name))?.status === "running"),
    trouble: (cancelled || (isOpen && isStuck(run)) ? run.ending?.reason?.message : undefined) ?? null,
  };
}

/** Whether the run's current step has a ballot. */
export function isPolling({ visit }: RunState): boolean {
  return visit.facts.some((fact) => isFact(fact, BallotOpened));
}

/** Throws unless this reviewer may vote on the ballot that they saw. */
export function checkVote(now: ReviewView, saw: Pick<Ballot, "round" | "version">, reviewer: string): void {
  const { id, reviewers, votes, awaiting, version, round } = now;
  if (!reviewers.includes(reviewer)) {
    throw new SetupError(
      `${reviewer} is not a reviewer of ${id}. Its reviewers are ${reviewers.join(", ")}.`,
    );
  }
  if (saw.round !== round || saw.version.length < 4 || !version.startsWith(saw.version)) {
    throw new SetupError(
      `The work under review is at version ${version}, not ${saw.version}. Look at it again, then vote.`,
    );
  }
  if (votes.some((vote) => vote.reviewer === reviewer))
    throw new SetupError(`${reviewer} has already voted on ${id}.`);
  if (awaiting.length === 0) throw closed(now);
}

export function closed({ id, status }: ReviewView): SetupError {
  return new SetupError(`The review ${id} is already ${status === "pending" ? "closed" : status}.`);
}
