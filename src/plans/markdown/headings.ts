import { type Draft, located, quoted, refusal } from "../draft.ts";
import { taskKey } from "../ids.ts";
import { readEntry } from "./entry.ts";
import { fieldsOn } from "./fields.ts";
import { checkboxOf, type Label, labelOf, plain } from "./label.ts";
import type { Node, Outline } from "./outline.ts";

/** Numbered headings that gather tasks rather than being one. */
const GROUPS = /^(?:phase|milestone|sprint|week|day|stage|wave|part|epic|release|version|v|q)$/;
/** The letters of "task" out of order, or with one missing or doubled, before a number. */
const MISSPELT_TASK = /^[task]{3,5}[-_ #]*\d/i;
/** Below every real level, so that any real heading ends its section. */
const BOLD_LINE_LEVEL = 7;

interface Heading {
  readonly node: Node;
  readonly index: number;
  readonly level: number;
  readonly label: Label | undefined;
}

export interface HeadingTasks {
  readonly drafts: Draft[];
  /** The nodes that are in no task's section. */
  readonly outside: Node[];
  readonly warnings: string[];
}

/** With `anyNumbered`, headings such as "1. Add login" or "Step 2: Deploy" are tasks too. */
export function readHeadings({ nodes, lines }: Outline, anyNumbered = false): HeadingTasks {
  const headings = headingsIn(nodes, lines);
  const families = taskFamilies(headings, nodes, anyNumbered);
  const isTask = ({ label }: Heading): boolean => label !== undefined && families.has(label.family);
  const drafts: Draft[] = [];
  const outside: Node[][] = [];
  const warnings: string[] = [];
  let readUpTo = 0;

  headings.forEach((heading, position) => {
    const { node, index, level, label } = heading;
    if (!label || !isTask(heading)) {
      // The first heading is the plan's title, which may well be "Task: Add billing".
      if (position > 0) checkNotMissingId(node);
      return;
    }
    let next = position + 1;
    for (let later = headings[next]; later && later.level > level && !isTask(later);) {
      later = headings[++next];
    }
    const following = headings[next];
    if (following?.level === level && !isTask(following)) {
      const after = headings[next + 1];
      const isBetweenTasks = after?.level === level && isTask(after);
      if (isBetweenTasks || isNumbered(following)) {
        const { at, text } = following.node;
        warnings.push(located(at, `${quoted(text)} has no task id, so it was left out.`));
      }
    }
    const section = {
      nodes: nodes.slice(index + 1, following?.index),
      lines: lines.slice(node.at.line, following && following.node.at.line - 1),
      firstLine: node.at.line + 1,
    };
    drafts.push(readEntry(node, label.id, label.rest, section));
    outside.push(nodes.slice(readUpTo, index));
    readUpTo = following?.index ?? nodes.length;
  });
  return { drafts, warnings, outside: [...outside.flat(), ...nodes.slice(readUpTo)] };
}

/** Real headings, and lines such as "##Task-3" or "**Task-3: Title**" that are meant as one. */
function headingsIn(nodes: readonly Node[], lines: readonly string[]): Heading[] {
  const labelled = (text: string): Label | undefined => labelOf(checkboxOf(text)?.rest ?? text);
  const real = nodes.flatMap((node, index) =>
    node.kind === "heading" ? [{ node, index, level: node.level, label: labelled(node.text) }] : [],
  );
  const taken = new Set(real.map(({ label }) => label && taskKey(label.id)));
  const meant = nodes.flatMap((node, index) => {
    if (node.kind !== "text") return [];
    const hashes = /^#*/.exec(node.text)?.[0].length ?? 0;
    const isUnderlined = /^(?:-{3,}|={3,})\s*$/.test(lines[node.at.line] ?? "");
    const isBold = node.level === 0 && /^\*\*[^*]+\*\*$|^\*\*[^*]+(?::\*\*|\*\*:)/.test(node.text);
    if (hashes === 0 && !isUnderlined && !isBold) return [];
    const label = labelled(node.text.slice(hashes).trim());
    if (label?.family !== "task" || !label.isSetApart) return [];
    if (hashes === 0 && taken.has(taskKey(label.id))) return [];
    return [{ node, index, level: hashes || (isBold ? BOLD_LINE_LEVEL : 2), label }];
  });
  return [...real, ...meant].sort((a, b) => a.index - b.index);
}

/** Which kinds of id start a task here: "PROJ-12: Login" does, "UTF-8 support" does not. */
function taskFamilies(
  headings: readonly Heading[],
  nodes: readonly Node[],
  anyNumbered: boolean,
): Set<string> {
  const families = new Set(["task"]);
  let taskLevel = Infinity;
  headings.forEach(({ index, level, label }, position) => {
    if (level <= taskLevel) taskLevel = Infinity;
    if (!label || GROUPS.test(label.family)) return;
    const isTicket = /^T\d{3}/.test(label.id) || (label.isSetApart && label.isHyphenated);
    const holdsTasks = (): boolean => {
      const child = headings[position + 1];
      return child !== undefined && child.level > level && child.label?.family === "task";
    };
    const isTask =
      families.has(label.family) ||
      (!holdsTasks() &&
        ((taskLevel === Infinity && (isTicket || (anyNumbered && label.isSetApart))) ||
          (label.isSetApart && hasFields(nodes.slice(index + 1, headings[position + 1]?.index)))));
    if (!isTask) return;
    families.add(label.family);
    taskLevel = Math.min(taskLevel, level);
  });
  return families;
}

/** Fields mark a heading as a task, unless it heads a checklist of tasks. */
function hasFields(nodes: readonly Node[]): boolean {
  const listsTasks = nodes.some(({ text }) =>
    labelOf(checkboxOf(text)?.rest ?? "")?.family.match(/^(?:t|task|)$/),
  );
  return !listsTasks && nodes.some((node) => node.kind === "text" && fieldsOn(node).isOnlyFields);
}

function isNumbered({ label, node }: Heading): boolean {
  return label ? !GROUPS.test(label.family) : /^task \S+:/i.test(node.text);
}

function checkNotMissingId({ text, at }: Node): void {
  const heading = plain(text);
  if (MISSPELT_TASK.test(heading) || /^task\s*(?:[:：]|\p{Pd}\s)/iu.test(heading)) {
    throw refusal(at, `cannot read a task's id in ${quoted(heading)}. Write it as "Task-1: Title".`);
  }
}
