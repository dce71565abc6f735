import { type Draft, located, quoted, type Reference, refusal } from "../draft.ts";
import { taskKey } from "../ids.ts";
import { familyOf, IdLookup } from "../lookup.ts";
import { referenceUnder, statusNamed } from "../vocabulary.ts";
import { fieldsOn } from "./fields.ts";
import { checkboxOf, labelOf, plain } from "./label.ts";
import type { Node } from "./outline.ts";

const STATEMENT = /^(?:is )?(?<verb>depends on|requires|needs|blocked by|blocks):? (?<value>.*)/i;

/** Refuses a line that is nearly a task, such as a bare "Task-3: Title" that nothing defines. */
export function checkNoLostTask(nodes: readonly Node[], drafts: readonly Draft[]): void {
  const keys = new Set(drafts.map((draft) => taskKey(draft.id)));
  const families = new Set(["task", ...Array.from(keys, familyOf)]);
  const heads = new Set(drafts.map((draft) => draft.at.line));
  for (const { kind, text, at } of nodes) {
    if (heads.has(at.line) || kind === "row" || kind === "header-row") continue;
    const unmarked = text.replace(/^[#|•*+\p{Pd}\s]{0,8}(?=[[\p{L}])/u, "");
    const label = labelOf(checkboxOf(unmarked)?.rest ?? unmarked);
    if (!label?.rest || !label.family || !families.has(label.family)) continue;
    // "Task 1.2" is a step of Task 1.
    const isKnown = [label.id, label.id.replace(/\..*/, "")].some((id) => keys.has(taskKey(id)));
    if (isKnown || keys.has(taskKey(`${label.id}.1`))) continue;
    if (label.isSetApart || /^#|^\S\[/.test(text)) {
      const fix = text.startsWith("|")
        ? "A table has no blank lines, and as many cells in its header as in the rule under it."
        : "Give it a heading or a checkbox as the others have, or put an example in a code fence.";
      throw refusal(at, `${label.id} looks like a task, but is not written as one. ${fix}`);
    }
  }
}

/** Takes up "Task-2 depends on Task-1" from outside any task, and refuses fields that have none. */
export function withOutsideDependencies(drafts: readonly Draft[], outside: readonly Node[]): Draft[] {
  const lookup = new IdLookup(drafts.map((draft) => draft.id));
  const firstTaskLine = drafts[0]?.at.line ?? 0;
  const added = new Map<string | undefined, Reference[]>();
  let heading: Node | undefined;

  for (const node of outside) {
    if (node.kind === "heading") heading = node;
    if (node.cells) continue;
    const label = labelOf(node.text);
    const { verb, value = "" } = STATEMENT.exec(plain(label?.rest ?? ""))?.groups ?? {};
    const id = verb && label && lookup.find(label.id);
    if (id) {
      const reference = referenceUnder(/^blocks/i.test(verb) ? "blocks" : "requires", value, node.at);
      added.getOrInsert(id, []).push(reference);
      continue;
    }
    const isLost = fieldsOn(node).fields.some(({ field, value }) =>
      field === "status"
        ? node.at.line > firstTaskLine && statusNamed(value) !== undefined && !labelOf(heading?.text ?? "")
        : field === "dependsOn" && lookup.isMentionedIn(value),
    );
    if (isLost) {
      const under = heading
        ? ` If ${quoted(heading.text)} is a task, give it an id, as in "Task-1: Title".`
        : "";
      throw refusal(node.at, `${quoted(node.text)} belongs to no task. Move it under one.${under}`);
    }
  }
  return drafts.map((draft) => ({
    ...draft,
    references: [...draft.references, ...(added.get(draft.id) ?? [])],
  }));
}

/** One warning for each list of checkboxes that is part of no task. */
export function unreadCheckboxes(outside: readonly Node[]): string[] {
  let isWarned = false;
  return outside.flatMap(({ kind, text, at }) => {
    if (kind === "heading") isWarned = false;
    if (isWarned || kind !== "item" || checkboxOf(text)?.mark !== "") return [];
    isWarned = true;
    return [located(at, "this checklist is part of no task and has no task ids, so it was left out.")];
  });
}

/** People draw arrows both ways, so "Task-1 -> Task-2" does not say which waits. */
export function unreadArrows(outside: readonly Node[]): string[] {
  const arrow = outside.find(({ text }) => /\d ?(?:-->|->|<-|[→←]) ?\p{L}+[-_ ]?\d/u.test(plain(text)));
  const message = 'arrows are not read as dependencies. Write "Task-2 depends on Task-1".';
  return arrow ? [located(arrow.at, message)] : [];
}
