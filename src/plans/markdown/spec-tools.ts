import { type Draft, paragraphs } from "../draft.ts";
import { inSequence, type Stage } from "../sequence.ts";
import type { Node } from "./outline.ts";

/** spec-kit's `[P]` and `[US1]`, and the `(P)` of tools that follow Kiro. */
const LEADING_TAGS = /^(?:(?:\[[\w ,-]{1,20}](?!\()|\(P\))\s*)+/;
const PARALLEL = /\[P]|\(P\)/;
/** Kiro's pause for a person to look. It changes no code, so a run of it could only fail. */
const CHECKPOINT = /^(?:final )?checkpoint(?:$|:| \p{Pd})/iu;

export interface Step {
  readonly draft: Draft;
  readonly heading: Node | undefined;
  readonly isOptional: boolean;
}

/** spec-kit numbers its tasks T001, T002 and so on. */
export function isSpecKitId(id: string): boolean {
  return /^T\d{3}/.test(id);
}

/** Kiro and OpenSpec number theirs 1, 2.1, 2.2 and so on. */
export function isOutlineNumber(id: string): boolean {
  return /^\d/.test(id);
}

/**
 * These tools write steps to be taken from top to bottom, phase after phase.
 * Neighbours under one heading that are marked parallel share a stage.
 */
export function inWrittenOrder(steps: readonly Step[]): Draft[] {
  const stages: (Stage & { drafts: Draft[] })[] = [];
  let parallelUnder: { heading: Node | undefined } | undefined;
  for (const { draft, heading, isOptional } of steps) {
    const tags = LEADING_TAGS.exec(draft.title)?.[0] ?? "";
    const title = draft.title.slice(tags.length).replace(/^: /, "");
    const isCheckpoint = CHECKPOINT.test(title);
    const step: Draft = {
      ...draft,
      title,
      description: paragraphs(draft.description, title && origin(draft, heading, tags)),
      status: draft.status ?? (isCheckpoint ? "manual" : undefined),
    };
    const optional = isOptional || isCheckpoint;
    const isParallel = PARALLEL.test(tags) && !optional;
    if (isParallel && parallelUnder && parallelUnder.heading === heading) stages.at(-1)?.drafts.push(step);
    else stages.push({ drafts: [step], optional });
    parallelUnder = isParallel ? { heading } : undefined;
  }
  return inSequence(stages);
}

/** A step is one line that leans on the specification, so the model is told where that is. */
function origin({ at }: Draft, heading: Node | undefined, tags: string): string {
  const story = tags.replace(PARALLEL, "").trim();
  const place = [heading && `under "${heading.text}"`, story && `tagged ${story}`].filter(Boolean);
  return `This is one step of ${[at.file, ...place].join(", ")}. Any specification for it is in the same folder.`;
}
