import { SetupError } from "../../core/errors.ts";
import type { RunState } from "../../core/state.ts";
import { type Artifact, latestByName } from "../../steps/artifacts/artifact.ts";
import type { Files } from "../../steps/artifacts/tree.ts";
import { type Act, isWorkersTurn, progressOf, undelivered } from "../../steps/handoff/progress.ts";
import type { Project } from "../project.ts";
import { handoffOf, viewHandoff } from "./handoff-view.ts";
import { currentCommit, noteLeftOut, refuseUnstored } from "./intake.ts";

/** Throws unless this person may do this to the handoff as it stands. */
export function checkAct(run: RunState, act: Act): void {
  const { id, visit, ending } = run;
  const handoff = handoffOf(run);
  const { stage, holder, unchecked } = progressOf(handoff);
  const { status, waitsFor } = viewHandoff(run);
  if (!waitsFor) throw new SetupError(`${id} is already ${status}.`);
  if (act.agent !== holder) throw new SetupError(`${id} is for ${holder}, not for ${act.agent}.`);
  if (stage === "checking" && !(ending && act.kind === "rejected")) {
    throw new SetupError(`${id} waits for its checks. To run them here: greenbranch handoff run ${id}`);
  }
  // A worker that holds the step has yet to write its acceptance, and would not see a person's.
  const begun = stage === "accepted" || (visit.step === "work" && visit.holder);
  if (begun && !ending && isWorkersTurn(handoff)) {
    throw new SetupError(`A worker has accepted ${id}. To end it: greenbranch cancel ${id}`);
  }
  if (act.kind === "accepted" && stage !== "offered")
    throw new SetupError(`${id} has already been accepted.`);
  if (act.kind !== "completed") return;

  if (stage === "offered") throw new SetupError(`${id} has not been accepted. Accept it first.`);
  const missing = undelivered(handoff, act.artifacts);
  if (missing.length > 0)
    throw new SetupError(`${id} must create ${missing.join(", ")}. Send that as an artifact.`);
  if (unchecked) refuseUnstored(act.artifacts, "the checks");
}

/** The files once a person has delivered these, with whatever they have committed since the handoff was made. */
export async function filesAfter(
  project: Project,
  run: RunState,
  delivered: readonly Artifact[],
): Promise<Files> {
  const handoff = handoffOf(run);
  const { terms, settings, commit: start } = handoff.input;
  const { files, deliverables, unchecked } = progressOf(handoff);
  if (unchecked) await noteLeftOut(project, delivered);
  const commit = run.parent ? start : await currentCommit(project, settings, unchecked);
  if (!commit || commit === start)
    return { ...files, artifacts: latestByName([...files.artifacts, ...delivered]) };

  const { repository } = project;
  const changed =
    start && (await repository.resolve(start)) ? (await repository.diffStat(start, commit)).files : [];
  // What they have committed is newer than what was sent to them.
  const earlier = [...terms.artifacts, ...deliverables].filter(
    ({ name }) => !changed.some(({ path }) => path === name),
  );
  return { commit, artifacts: latestByName([...earlier, ...delivered]) };
}
