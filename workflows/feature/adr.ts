import {
  type Assignment,
  bullets,
  type Fact,
  renderDecision,
  Reported,
  section,
  sections,
  type Task,
} from "../../src/index.ts";
import type { Adr } from "./answers.ts";

const MAX_SUBJECT_LENGTH = 72;

export function adrPath({ branch }: Assignment): string {
  return `docs/adr/${branch}.md`;
}

export function renderAdr(task: Task, adr: Adr): string {
  const body = sections(
    `# ADR: ${oneLine(adr.title)} (${task.id})`,
    section("Problem", adr.problem),
    decisionOf(task, adr)?.markdown,
    section("Solution", adr.solution),
    section("Implementation plan", adr.implementation),
    section("Testing strategy", adr.testing),
    section("Acceptance criteria", bullets(adr.acceptanceCriteria, "- [ ]")),
    section("New dependencies", bullets(adr.dependencies)),
  );
  return `${body}\n`;
}

/** Puts what was decided between a task's stakeholders into the result. */
export function decisionFacts(task: Task, adr: Adr): Fact[] {
  const decision = decisionOf(task, adr);
  return decision ? [Reported({ decision })] : [];
}

function decisionOf({ stakeholders }: Task, { conflicts, stakeholderNotes }: Adr) {
  if (!conflicts || !stakeholderNotes) return undefined;
  const decision = { conflicts, stakeholderNotes };
  return { ...decision, markdown: renderDecision(stakeholders, decision) };
}

export function commitMessage({ task }: Assignment, adr: Adr): string {
  const title = oneLine(adr.title)
    .replace(/\.$/, "")
    .replace(/^\p{Lu}(?=\p{Ll}+\b)/u, (initial) => initial.toLowerCase());
  const subject = Array.from(`${adr.kind ?? "feat"}: ${title}`)
    .slice(0, MAX_SUBJECT_LENGTH)
    .join("")
    .trimEnd();
  return sections(subject, `Task: ${task.id}`);
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}
