import type { RunView, StepContext } from "../core/context.ts";
import { defineFact, type Fact } from "../core/facts.ts";
import { wait } from "../core/results.ts";
import { type AnyStep, type Step, step } from "../core/step.ts";

/** A person's word on one visit of one approval step. It counts for no other, so it is used once. */
export interface Answer {
  readonly step: string;
  /** Counted from 1. An early answer names the visit to come. */
  readonly visit: number;
  /** What there was to judge. Null if the person answered before there was anything. */
  readonly version: string | null;
  readonly approved: boolean;
  readonly notes: string;
}

export const Answered = defineFact<Answer>("answer");

export interface Approval extends Pick<Answer, "approved" | "notes" | "version"> {
  /** Null if no approval was needed. */
  readonly by: string | null;
}

/** What an operator's command may ask of the step before the run has reached it. */
export interface Approvable<Input = unknown, Needs = unknown> {
  /** Default: always. If not, the step is approved at once. */
  readonly needed?: (run: RunView<Input, Partial<Needs>>) => boolean;
  /** Names what there is to judge, such as a commit. An early answer lapses if this changes. */
  readonly version?: (run: RunView<Input, Partial<Needs>>) => string | undefined;
}

export interface ApprovalOptions<Input, Needs> extends Approvable<Input, Needs> {
  /** What the person is shown while the run waits. */
  readonly question: string | ((run: RunView<Input, Needs>) => string);
  readonly facts?: (approval: Approval, run: RunView<Input, Needs>) => readonly Fact[];
}

/** Waits, for as long as it takes and with no worker, for `greenbranch approve` or `greenbranch reject`. */
export function approval<Input = unknown, Needs = unknown>(
  options: ApprovalOptions<Input, Needs>,
): Step<Input, Needs, "approved" | "rejected", Approval> {
  const { question, needed, version, facts } = options;
  const waiting = step({
    kind: "approval",
    run(context: StepContext<Input, Needs>) {
      const visit = context.visits[context.step] ?? 1;
      const decided =
        needed?.(context) === false
          ? { approved: true, by: null, notes: "", version: null }
          : answerTo(context, { step: context.step, visit, version: version?.(context) ?? null });
      if (!decided)
        return wait(typeof question === "string" ? question : question(context), { needs: "approval" });
      const outcome = decided.approved ? "approved" : "rejected";
      return { outcome, output: decided, facts: facts?.(decided, context) };
    },
  });
  return Object.assign(waiting, { needed, version });
}

export function isApproval(candidate: AnyStep): candidate is AnyStep & Approvable {
  return candidate.kind === "approval";
}

/** Of several early answers the last counts, so that a person can change their mind. */
export function answerTo(
  run: RunView,
  { step: name, visit, version }: Pick<Answer, "step" | "visit" | "version">,
): Approval | undefined {
  const answer = run
    .signals(Answered)
    .findLast(
      ({ data }) => data.step === name && data.visit === visit && (data.version ?? version) === version,
    );
  return answer && { approved: answer.data.approved, by: answer.by, notes: answer.data.notes, version };
}
