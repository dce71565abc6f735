import type { HandoffView } from "../../client/collaboration/handoff-view.ts";
import type { ReviewView } from "../../client/collaboration/review-view.ts";
import { describeArtifact } from "../../steps/artifacts/artifact.ts";
import { describeChecks } from "../../steps/handoff/terms.ts";
import { dollars, shellWord, table } from "../text.ts";

const MAX_CLOSED_SHOWN = 10;

export function describeHandoff(handoff: HandoffView): string {
  const { id, from, to, status, priority, deadline, overdue, context } = handoff;
  return lines(
    `${id}: ${from} → ${to} (${status})`,
    priority !== "normal" && `Priority: ${priority}`,
    deadline && `Deadline: ${deadline}${overdue ? " (overdue)" : ""}`,
    handoff.notes && `Notes: ${handoff.notes}`,
    list("Requirements", handoff.requirements),
    list("Criteria", handoff.criteria),
    list("Checks", describeChecks(handoff.checks)),
    list("Must create", handoff.creates),
    list(
      "Context",
      Object.entries(context).map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
    ),
    list("Artifacts", handoff.artifacts.map(describeArtifact)),
    list("Deliverables", handoff.deliverables.map(describeArtifact)),
    handoff.summary && `Summary: ${handoff.summary}`,
    list("Reasons", handoff.reasons),
    handoff.spentUsd > 0 && `Spent: ${dollars(handoff.spentUsd)}`,
    nextForHandoff(handoff),
  );
}

function nextForHandoff({ id, to, status, waitsFor, maxCostUsd, deliverables }: HandoffView): string | false {
  if (!waitsFor) return deliverables.length > 0 && `\nNext: greenbranch handoff files ${id} --out DIR`;
  const byHand = `greenbranch handoff ${status === "pending" ? "accept" : "complete"} ${id} --agent ${shellWord(to)}`;
  if (waitsFor === "person") return `\nNext: ${byHand}`;
  return lines(
    `\nAny running worker will carry this out, for at most ${dollars(maxCostUsd)}.`,
    `To do that here: greenbranch handoff run ${id}`,
    status === "pending" && `To do it by hand: ${byHand}`,
  );
}

export function listHandoffs(handoffs: readonly HandoffView[]): string {
  if (handoffs.length === 0) return "No handoffs.";
  const shown = handoffs.slice(0, handoffs.filter(({ waitsFor }) => waitsFor).length + MAX_CLOSED_SHOWN);
  const rows = shown.map(({ id, from, to, status, priority, overdue }) => [
    id,
    `${from} → ${to}`,
    status,
    [priority !== "normal" && priority, overdue && "overdue"].filter(Boolean).join(", "),
  ]);
  const rest = handoffs.length - shown.length;
  return lines(table(rows), rest > 0 && `And ${rest} older, which --json lists.`);
}

export function describeReview(review: ReviewView): string {
  const { id, subject, status, minApprovals, reviewers, votes, awaiting, models } = review;
  const approvals = votes.filter(({ approval }) => approval).length;
  const person = awaiting.find((name) => !models.includes(name));
  const cast = votes.map(({ reviewer, approval, feedback, suggestions }) =>
    lines(`${reviewer} ${approval ? "approves" : "rejects"}. ${feedback}`.trim(), ...suggestions),
  );
  return lines(
    `${id}: ${subject} (${status}${review.blocking ? "" : ", advisory"})`,
    `Version: ${review.version}`,
    `Approvals: ${approvals} of the ${minApprovals} needed from ${reviewers.join(", ")}`,
    list("Criteria", review.criteria),
    list("Artifacts", review.artifacts.map(describeArtifact)),
    list("Votes", cast),
    review.trouble,
    models.length > 0 &&
      `\nAny running worker will ask ${models.join(", ")}. To do that here: greenbranch review run ${id}`,
    person && `\nNext: greenbranch review submit ${id} --agent ${shellWord(person)} --approve (or --reject)`,
  );
}

export function listReviews(reviews: readonly ReviewView[]): string {
  const rows = reviews.map(({ id, subject, awaiting }) => [id, `waits for ${awaiting.join(", ")}`, subject]);
  return rows.length > 0 ? table(rows) : "No review is pending.";
}

function list(heading: string, items: readonly string[]): string | false {
  return (
    items.length > 0 &&
    [`${heading}:`, ...items.map((item) => `  - ${item.replaceAll("\n", "\n    ")}`)].join("\n")
  );
}

function lines(...all: readonly (string | false | null | undefined)[]): string {
  return all.filter(Boolean).join("\n");
}
