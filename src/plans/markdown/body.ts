import type { Draft, Reference } from "../draft.ts";
import type { TaskStatus } from "../task.ts";
import { agreedStatus, type Field, readStatus, referenceUnder, statusNamed } from "../vocabulary.ts";
import { fieldsOn } from "./fields.ts";
import { checkboxOf, labelOf, plain } from "./label.ts";
import type { Node } from "./outline.ts";

/** The lines under a task's heading or item. */
export interface Section {
  readonly nodes: readonly Node[];
  readonly lines: readonly string[];
  readonly firstLine: number;
}

type Body = Pick<Draft, "description" | "status" | "references" | "acceptanceCriteria">;

/** Under a ticked box, a "Status" line in free words is a note on how the work went. */
export function readBody(section: Section, isTicked: boolean): Body {
  const { nodes } = section;
  let status: TaskStatus | undefined;
  const references: Reference[] = [];
  const fieldLines = new Set<number>();
  let isAtTop = true;

  nodes.forEach((node, index) => {
    const { fields, isOnlyFields } = fieldsOn(node);
    isAtTop &&= fields.length > 0 || /^[^:]{1,30}:./.test(node.text) || node.cells !== undefined;
    for (const { field, value } of fields) {
      if (field === "criteria") continue;
      if (field === "status" && (checkboxOf(node.text) || (!isAtTop && describesData(node)))) continue;
      if (field === "status" && isTicked && !statusNamed(value)) continue;
      const continued = isUnfinished(value, nodes[index + 1]) ? valuesAfter(nodes, index) : [];
      for (const { text, at } of [{ text: value, at: node.at }, ...continued]) {
        const written = plain(checkboxOf(text)?.rest || text);
        if (field !== "status") references.push(referenceUnder(field, written, at));
        else if (node.kind !== "heading" || value !== "" || continued.length === 1) {
          status = agreedStatus(status, readStatus(written, at), at);
        }
        if (isOnlyFields) fieldLines.add(at.line);
      }
    }
  });

  const criteria = criteriaIn(nodes.filter((node) => !fieldLines.has(node.at.line)));
  return {
    status,
    references,
    acceptanceCriteria: criteria.texts,
    description: describe(section, fieldLines, criteria.lines),
  };
}

/** Further down, "- status: string" or "State: closed" is about the software, not the task. */
function describesData({ kind, text }: Node): boolean {
  const line = plain(text);
  return (
    /^state|: [1-5]\d\d\b/i.test(line) ||
    text.startsWith("`") ||
    (kind !== "text" && !/Status\W+\p{L}/u.test(line))
  );
}

function isUnfinished(value: string, next: Node | undefined): boolean {
  const isWrapped = next?.kind === "text" && /^(?:,|and |&)/.test(next.text) && /\d$/.test(value);
  return value === "" || /(?:,|\band)$/.test(value) || isWrapped;
}

/** The list or the line that carries on a field whose own line is unfinished. */
function valuesAfter(nodes: readonly Node[], index: number): Node[] {
  const label = nodes[index];
  const first = nodes[index + 1];
  if (!label || !first || isField(first)) return [];
  if (first.kind === "text") {
    const isApart = label.kind !== "heading" && first.at.line > label.at.line + 1;
    if (isApart && !labelOf(first.text.replace(",", ":"))?.isSetApart) return [];
    return first.text.endsWith(",") ? [first, ...valuesAfter(nodes, index + 1)] : [first];
  }
  if (first.kind !== "item" || (label.kind === "item" && first.level <= label.level)) return [];
  const items: Node[] = [];
  for (let next = index + 1; next < nodes.length; next++) {
    const node = nodes[next];
    if (!node || node.kind === "heading" || node.level < first.level) break;
    if (node.kind !== "item" || node.level > first.level) continue;
    // Checkboxes after a plain list, or after a gap, are the task's criteria.
    if (
      isField(node) ||
      (checkboxOf(node.text) && !(checkboxOf(first.text) && first.at.line === label.end + 1))
    )
      break;
    items.push(node);
  }
  return items;
}

function isField(node: Node, only?: Field): boolean {
  return fieldsOn(node).fields.some(({ field }) => (only ? field === only : field !== "requires"));
}

/** Every checkbox, and every item under "Acceptance criteria". */
export function criteriaIn(nodes: readonly Node[]): { texts: string[]; lines: Set<number> } {
  const texts: string[] = [];
  const lines = new Set<number>();
  let listLevel: number | undefined;
  for (const node of nodes) {
    const { kind, level, paragraph = "", at } = node;
    const checkbox = checkboxOf(paragraph);
    if (!checkbox && isField(node, "criteria")) {
      const inline = fieldsOn(node).fields.find(({ field }) => field === "criteria")?.value;
      if (inline) texts.push(inline);
      else lines.add(at.line);
      listLevel = kind === "heading" ? 1 : level + 1;
    } else if (kind === "item" && (checkbox || level === listLevel)) {
      const written = (checkbox?.rest ?? paragraph).split("\n");
      texts.push(written.map((line) => line.trim()).join(" "));
      written.forEach((_, offset) => lines.add(at.line + offset));
    } else if (kind === "heading" || (level < (listLevel ?? 0) && (texts.length > 0 || kind === "item"))) {
      listLevel = undefined;
    }
  }
  return { texts: texts.filter(Boolean), lines };
}

/** The section's source, less its fields and the criteria that it ends with. */
function describe({ lines, firstLine }: Section, fields: Set<number>, criteria: Set<number>): string {
  const last = lines.findLastIndex((line, offset) => {
    const number = firstLine + offset;
    return !/^[\s*_=-]*$/.test(line) && !fields.has(number) && !criteria.has(number);
  });
  // A sub-heading or a lead-in would be left hanging without the list that it introduces.
  const introducesList = /^#|:\**\s*$/.test(lines[last] ?? "");
  return lines
    .slice(0, introducesList ? undefined : last + 1)
    .filter((_, offset) => !fields.has(firstLine + offset))
    .join("\n")
    .replace(/^(?:[ \t]*\n|[=-]{3,}\n)+/, "")
    .trimEnd();
}
