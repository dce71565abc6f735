import { type Draft, paragraphs } from "../draft.ts";
import { hashedId, taskKey } from "../ids.ts";
import type { Section } from "./body.ts";
import { readEntry } from "./entry.ts";
import { type Checkbox, checkboxOf, type Label, labelOf } from "./label.ts";
import type { Node } from "./outline.ts";

/** Enough that the longest plan is unlikely to hold two alike. */
const HASH_DIGITS = 12;
const HASHED_ID = new RegExp(`^task-[0-9a-f]{${HASH_DIGITS}}$`);

interface Item {
  readonly node: Node;
  readonly index: number;
  readonly checkbox: Checkbox | undefined;
  readonly label: Label | undefined;
  /** The nearest heading above it. */
  readonly heading: Node | undefined;
}

interface ChecklistTask {
  readonly draft: Draft;
  readonly checkbox: Checkbox | undefined;
}

export interface Checklist {
  readonly boxes: Draft[];
  /** Tasks in list items that have no checkbox. */
  readonly bullets: Draft[];
  /** The ids of those that Kiro marks as optional. */
  readonly optional: Set<string>;
  /** The nodes that are in no task's item. */
  readonly outside: Node[];
}

/** `known` holds the families of the plan's other tasks, and is empty when there are none. */
export function readChecklist(
  nodes: readonly Node[],
  lines: readonly string[],
  known: ReadonlySet<string>,
): Checklist {
  const items = itemsIn(nodes);
  const families = known.size > 0 ? known : familiesOf(items);
  const idOf = ({ label, checkbox }: Item): string | undefined =>
    label && families.has(label.family) && (checkbox || (label.family === "task" && label.isSetApart))
      ? label.id
      : undefined;
  const withIds = items.filter((item) => item.checkbox && idOf(item) !== undefined);
  const taskLists = new Set(withIds.map((item) => item.heading));
  const takesAll = known.size === 0 && !items.some((item) => idOf(item) !== undefined);

  const heads: Item[] = [];
  let end = 0;
  for (const item of items) {
    const isNested = item.node.at.line <= end;
    const isUnnamedTask = item.checkbox?.rest && !isNested && (takesAll || taskLists.has(item.heading));
    const isNamedTask = idOf(item) !== undefined && (item.checkbox || !isNested);
    if (!isNamedTask && !isUnnamedTask) continue;
    heads.push(item);
    end = Math.max(end, item.node.end);
  }

  const inside = new Set<Node>();
  const tasks = heads.map((item, position) => {
    const { node, checkbox, heading } = item;
    const section = sectionOf(item, heads[position + 1], nodes, lines);
    for (const member of [node, ...section.nodes]) inside.add(member);
    const id = idOf(item);
    const text = id === undefined ? (checkbox?.rest ?? "") : (item.label?.rest ?? "");
    const draft = readEntry(node, id ?? "", text, section);
    return { draft: id === undefined ? withHashedId(draft, heading) : draft, checkbox };
  });
  return {
    boxes: withoutGroups(tasks.filter((task) => task.checkbox)),
    bullets: tasks.filter((task) => !task.checkbox).map((task) => task.draft),
    optional: new Set(tasks.filter((task) => task.checkbox?.isOptional).map((task) => task.draft.id)),
    outside: nodes.filter((node) => !inside.has(node)),
  };
}

function itemsIn(nodes: readonly Node[]): Item[] {
  let heading: Node | undefined;
  return nodes.flatMap((node, index) => {
    if (node.kind === "heading") heading = node;
    if (node.kind !== "item") return [];
    const checkbox = checkboxOf(node.text);
    return [{ node, index, checkbox, heading, label: labelOf(checkbox?.rest ?? node.text) }];
  });
}

/** The kinds of id that checkboxes start with. Beside spec-kit's `T001`, `FR-001` is a requirement. */
function familiesOf(items: readonly Item[]): Set<string> {
  const families = new Set<string>();
  for (const { label, checkbox, node } of items) {
    if (!label || !checkbox || node.level > 1) continue;
    if (label.isSetApart || /^(?:T\d|\d+\.\d|\p{Lu}{2,}-\d)/u.test(label.id)) families.add(label.family);
  }
  const toolsOwn = ["t", ""].find((family) => families.has(family));
  return new Set(["task", ...(toolsOwn === undefined ? families : [toolsOwn])]);
}

function sectionOf(
  { node, index }: Item,
  next: Item | undefined,
  nodes: readonly Node[],
  lines: readonly string[],
): Section {
  const end = Math.min(node.end, (next?.node.at.line ?? Infinity) - 1);
  const own = lines.slice(node.at.line, end);
  const indent = /^\s*/.exec(own.find((line) => line.trim() !== "") ?? "")?.[0] ?? "";
  return {
    nodes: nodes.slice(index + 1, next?.index).filter(({ at }) => at.line <= end),
    lines: own.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)),
    firstLine: node.at.line + 1,
  };
}

/** An id from its words, since one from its position would pass to another task when lines move. */
function withHashedId(draft: Draft, heading: Node | undefined): Draft {
  // "Write tests" means one thing under "Billing" and another under "Search".
  const place = heading && heading.level > 1 ? `Listed under "${heading.text}".` : "";
  const description = paragraphs(draft.description, place);
  return { ...draft, description, id: hashedId(paragraphs(draft.title, description), HASH_DIGITS) };
}

export function hasWrittenId({ id }: Draft): boolean {
  return !HASHED_ID.test(id);
}

/** Item 2 above 2.1 and 2.2 has no work of its own, so what it says passes to them. */
function withoutGroups(tasks: readonly ChecklistTask[]): Draft[] {
  const groups: Draft[] = [];
  return tasks.flatMap((task, position) => {
    let group = groups.at(-1);
    for (; group && !isPart(task.draft, group); group = groups.at(-1)) groups.pop();
    const draft = group ? asPartOf(task.draft, group) : task.draft;
    if (!isGroup(draft, tasks, position + 1)) return [draft];
    groups.push(draft);
    return [];
  });
}

/** Kiro also nests only tests under an item, which then holds the work itself. */
function isGroup(whole: Draft, tasks: readonly ChecklistTask[], from: number): boolean {
  for (let part = tasks[from]; part && isPart(part.draft, whole); part = tasks[++from]) {
    if (!part.checkbox?.isOptional && !/^write [\w -]{0,20}tests?\b/i.test(part.draft.title)) return true;
  }
  return false;
}

function isPart(part: Draft, whole: Draft): boolean {
  return part.id.includes(".") && taskKey(part.id).startsWith(`${taskKey(whole.id)}-`);
}

function asPartOf(part: Draft, group: Draft): Draft {
  const criteria = group.acceptanceCriteria.map((criterion) => `- ${criterion}`).join("\n");
  const context = paragraphs(`Part of ${group.id}: ${group.title}`, group.description, criteria);
  return {
    ...part,
    description: paragraphs(part.description, context),
    status: part.status ?? (group.status === "done" ? undefined : group.status),
    references: [...group.references, ...part.references],
  };
}
