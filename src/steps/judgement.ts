import type { RunView } from "../core/context.ts";
import { fingerprintOf, improvesOn, scoreOf } from "../gates/progress.ts";
import type { Verdict } from "../gates/verdict.ts";
import { type Head, Judged } from "./facts.ts";

/** Sets a verdict against those before it. */
export function judgement(run: RunView, { commit, iteration }: Head, verdict: Verdict): Judged {
  const last = run.latest(Judged);
  const fingerprint = fingerprintOf(verdict);
  const score = scoreOf(verdict);
  const improves = verdict.class !== "environment" && improvesOn(score, last?.best);
  const sameAsLast = !verdict.passed && last?.fingerprint === fingerprint;
  const firstSeen = verdict.findings.map(({ id }) => [id, iteration]);
  return {
    commit,
    iteration,
    verdict,
    fingerprint,
    repeated: sameAsLast && (last.iteration < iteration || last.repeated),
    best: improves ? score : (last?.best ?? null),
    progressAt: improves ? iteration : lastProgress(run),
    findingsSince: { ...Object.fromEntries(firstSeen), ...last?.findingsSince },
    retries: run.retries,
  };
}

/** The last iteration that made progress. A person's retry counts as progress, so that it can go on. */
export function lastProgress(run: RunView): number {
  const last = run.latest(Judged);
  if (!last) return 0;
  return last.retries === run.retries ? last.progressAt : last.iteration;
}
