import {
  type Approval,
  type Assignment,
  headOf,
  Judged,
  Rejected,
  type RunView,
  section,
  sections,
  shortHash,
} from "../../src/index.ts";
import { renderAdr } from "./adr.ts";
import { currentAdr, type Outputs, type Run } from "./policy.ts";

/** A person can be asked before any step has completed. */
type AnyRun = RunView<Assignment, Partial<Outputs>>;

const reviews = ({ input }: RunView<Assignment>) => input.settings.reviews ?? {};

export const wantsAdrApproval = (run: AnyRun) => reviews(run).adr === true;
export const hasGatekeeper = (run: AnyRun) => Boolean(reviews(run).gatekeeper);

export function designVersion({ outputs }: AnyRun): string | undefined {
  const adr = outputs.redesign ?? outputs.prepare?.design;
  return adr && shortHash(adr, 12);
}

/** It guards `implement` itself, so that no route and no retry leads past a design that nobody approved. */
export function designIsApproved(run: Run): boolean {
  const answer = run.outputs.approveDesign;
  return !wantsAdrApproval(run) || (answer?.approved === true && answer.version === designVersion(run));
}

export function designQuestion(run: Run): string {
  return sections("The design needs your approval.", renderAdr(run.input.task, currentAdr(run)).trim());
}

export function revisionPrompt(run: Run): string {
  const answer = run.outputs.approveDesign;
  return sections(
    `<design>\n${renderAdr(run.input.task, currentAdr(run))}</design>`,
    section(`Sent back by ${answer?.by}`, answer?.notes),
    section(
      "Your job",
      "A person has rejected this design. Write a complete new record that answers each of their notes and " +
        "still meets the task's acceptance criteria. Keep what they did not object to.",
    ),
  );
}

export function greenCommit(run: AnyRun): string | undefined {
  const judged = run.latest(Judged);
  return judged?.verdict.passed && judged.commit === headOf(run).commit ? judged.commit : undefined;
}

export function releaseQuestion(run: Run): string {
  const { base, branch } = run.input;
  const [from, to] = [base.commit, headOf(run).commit].map((commit) => commit.slice(0, 12));
  return `${branch} has passed its gates and reviews, and needs a go or no-go. To see it: git diff ${from} ${to}`;
}

export function gatekeeperFacts({ approved, by, notes }: Approval, run: Run) {
  const { iteration } = headOf(run);
  return approved || by === null ? [] : [Rejected({ by, notes, iteration, byPerson: true })];
}
