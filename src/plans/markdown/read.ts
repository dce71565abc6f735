import { type Draft, located, paragraphs, type Reading } from "../draft.ts";
import { taskKey } from "../ids.ts";
import { familyOf } from "../lookup.ts";
import type { Source } from "../source.ts";
import { agreedStatus } from "../vocabulary.ts";
import { hasWrittenId, readChecklist } from "./checklist.ts";
import { type HeadingTasks, readHeadings } from "./headings.ts";
import { checkIntact, type Outline, outlineOf, withoutFrontMatter } from "./outline.ts";
import { filed } from "./sections.ts";
import { inWrittenOrder, isOutlineNumber, isSpecKitId } from "./spec-tools.ts";
import { checkNoLostTask, unreadArrows, unreadCheckboxes, withOutsideDependencies } from "./strays.ts";
import { readTable, type Table, tableFamily, taskTables } from "./table.ts";

/** Tasks may be headings, list items or table rows, and one file may mix them. */
export function readMarkdown({ file, text }: Source): Reading {
  const outline = outlineOf({ file, text: withoutFrontMatter(text) });
  checkIntact(outline);
  const reading = readTasks(outline, readHeadings(outline));
  if (reading.drafts.some(hasWrittenId)) return reading;

  // With no ids to go by, "Step 1: Deploy" is a task, but a bare "1. Setup" may only head a checklist.
  const numbered = readHeadings(outline, true);
  const areTasks = numbered.drafts.every(({ id, description }) => !isOutlineNumber(id) || description !== "");
  return areTasks || reading.drafts.length === 0 ? readTasks(outline, numbered) : reading;
}

function readTasks({ lines, nodes }: Outline, headed: HeadingTasks): Reading {
  const tables = taskTables(headed.outside);
  const known = familiesOf(headed.drafts);
  if (tables.some((table) => tableFamily(table) === "task")) known.add("task");
  const { boxes, bullets, optional, outside } = readChecklist(headed.outside, lines, known);
  const main = headed.drafts.length > 0 ? headed.drafts : boxes;
  const isSequence = main.some(({ id }) => isSpecKitId(id) || (main === boxes && isOutlineNumber(id)));

  const families = familiesOf([...headed.drafts, ...boxes]);
  const isOfTasks = (table: Table): boolean =>
    families.size === 0 || [...families].some((family) => family === tableFamily(table));
  // The spec tools' own tables and bullets only sum up their tasks.
  const overviews = isSequence
    ? []
    : [...tables.filter(isOfTasks).map((table) => readTable(table, lines)), bullets];
  const merged = merge([headed.drafts, boxes, ...overviews]);
  checkNoLostTask(nodes, merged);

  const unticked = new Set(boxes.map((draft) => draft.id));
  const steps = filed(isSequence ? merged : withOutsideDependencies(merged, outside), outside, nodes).map(
    ({ draft, heading, status }) => ({
      // An empty box under "Done" is still open.
      draft: {
        ...draft,
        status: draft.status ?? (status === "done" && unticked.has(draft.id) ? undefined : status),
      },
      heading,
      isOptional: optional.has(draft.id),
    }),
  );
  return {
    drafts: isSequence ? inWrittenOrder(steps) : steps.map((step) => step.draft),
    warnings: [
      ...headed.warnings,
      ...unreadCheckboxes(outside),
      ...(isSequence ? [] : unreadArrows(outside)),
      ...tables
        .filter((table) => !isOfTasks(table))
        .map(({ header }) =>
          located(header.at, "this table's ids are unlike the tasks', so it was left out."),
        ),
    ],
  };
}

function familiesOf(drafts: readonly Draft[]): Set<string> {
  return new Set(drafts.map(({ id }) => familyOf(taskKey(id))));
}

/** A later shape may repeat a task, as an overview table does. Within a shape, that is a duplicate. */
function merge(shapes: readonly (readonly Draft[])[]): Draft[] {
  const drafts: Draft[] = [];
  const positions = new Map<string, number>();
  for (const shape of shapes) {
    const earlier = drafts.length;
    for (const draft of shape) {
      const key = taskKey(draft.id);
      const position = positions.get(key) ?? Infinity;
      const first = position < earlier ? drafts[position] : undefined;
      if (first) drafts[position] = withRepeat(first, draft);
      else positions.set(key, drafts.push(draft) - 1);
    }
  }
  return drafts.sort((a, b) => a.at.line - b.at.line);
}

function withRepeat(first: Draft, repeat: Draft): Draft {
  return {
    ...first,
    title: first.title || repeat.title,
    description: paragraphs(first.description, repeat.description),
    status: agreedStatus(first.status, repeat.status, repeat.at),
    references: [...first.references, ...repeat.references],
    acceptanceCriteria: [...new Set([...first.acceptanceCriteria, ...repeat.acceptanceCriteria])],
  };
}
