import type { Settings } from "../../config/settings.ts";
import type { RunView, StepContext } from "../../core/context.ts";
import { defineFact } from "../../core/facts.ts";
import { shortHash } from "../../core/hash.ts";
import { fail } from "../../core/results.ts";
import { step } from "../../core/step.ts";
import { done, workflow } from "../../core/workflow.ts";
import type { Artifact } from "../artifacts/artifact.ts";
import { bullets, section, sections } from "../briefing.ts";
import { inputOf } from "../crew.ts";
import { type Ballot, objectionsOf, type Panel } from "./ballot.ts";
import { panelBranches, poll } from "./poll.ts";

/** What a review is of: the artifacts or, without any, the commit. */
export interface Revision {
  readonly commit: string;
  readonly artifacts: readonly Artifact[];
  readonly notes: string;
  /** For the models that review a commit: the files that its branch has changed. */
  readonly changed: readonly string[];
}

export interface ReviewInput {
  readonly from: string;
  readonly subject: string;
  readonly panel: Required<Panel>;
  readonly revision: Revision;
  readonly settings: Settings;
}

/** A signal that puts a new version to the vote, which voids the votes so far. */
export const Revised = defineFact<Revision>("review.revised");

export function revisionOf(run: RunView<ReviewInput>): Revision {
  return run.signals(Revised).at(-1)?.data ?? run.input.revision;
}

export function ballotOf(run: RunView<ReviewInput>): Ballot {
  const { from, subject, panel } = run.input;
  const { commit, artifacts } = revisionOf(run);
  const files = artifacts.map(({ name, sha256 }) => `${sha256} ${name}`).toSorted();
  const version = files.length === 0 ? commit : shortHash(files, 12);
  return { ...panel, from, subject, artifacts, version, round: run.signals(Revised).length };
}

const vote = step({
  kind: "review",
  branches: panelBranches,
  async run(context: StepContext<ReviewInput>) {
    const { settings, from, subject } = context.input;
    const { commit, notes, changed } = revisionOf(context);
    const ballot = ballotOf(context);
    const prompt = sections(
      `${context.runId}: ${subject}`,
      `${from} asks for your review.`,
      section("Notes", notes),
      section("Files that the work has changed", bullets(changed)),
    );
    const count = await poll(context, ballot, async () => ({
      settings,
      commit,
      base: commit,
      system: "",
      prompt,
    }));
    if ("kind" in count) return count;
    if (count.status === "rejected" && ballot.blocking) return fail("rejected", objectionsOf(count).notes);
    return { outcome: "ok", output: count };
  },
});

/** A review that stands alone. */
export const reviewWorkflow = workflow("review", {
  input: inputOf<ReviewInput>("panel", "review request"),
  steps: { vote },
  start: "vote",
}).at("vote", { next: { ok: done } });
