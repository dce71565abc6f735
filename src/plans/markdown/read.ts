import { type Draft, located, type Reading } from "../draft.ts";
import { taskKey } from "../ids.ts";
import { familyOf } from "../lookup.ts";
import type { Source } from "../source.ts";
import { agreedStatus } from "../vocabulary.ts";
import { readChecklist } from "./checklist.ts";
import { readHeadings } from "./headings.ts";
import { checkIntact, FRONT_MATTER, type Node, type Outline, outlineOf } from "./outline.ts";
import { inWrittenOrder, isOutlineNumber, isSpecKitId } from "./spec-tools.ts";
import { checkNoLostTask, unreadCheckboxes, withOutsideDependencies } from "./strays.ts";
import { firstLabel, readTable, taskTables } from "./table.ts";

/** Tasks may be headings, list items or table rows, and one file may mix them. */
export function readMarkdown({ file, text }: Source): Reading {
  const body = text.replace(FRONT_MATTER, (matter) =>
    /^#+ .*\d/m.test(matter) ? matter : matter.replace(/.+/g, ""),
  );
  const outline = outlineOf({ file, text: body });
  checkIntact(outline);
  const reading = readTasks(outline, false);
  return reading.drafts.length > 0 ? reading : readTasks(outline, true);
}

function readTasks(outline: Outline, anyNumbered: boolean): Reading {
  const { lines, nodes } = outline;
  const headed = readHeadings(outline, anyNumbered);
  const tables = taskTables(headed.outside);
  const tabled = tables.flatMap((table) => (firstLabel(table)?.family === "task" ? ["task"] : []));
  const { tasks, outside } = readChecklist(
    headed.outside,
    lines,
    new Set([...familiesOf(headed.drafts), ...tabled]),
  );
  const boxes = tasks.filter((task) => task.checkbox);
  const warnings = unreadCheckboxes(outside);

  if (
    headed.drafts.length === 0 &&
    boxes.some(({ draft }) => isSpecKitId(draft.id) || isOutlineNumber(draft.id))
  ) {
    const drafts = inWrittenOrder(
      boxes.map((task) => ({ ...task, isOptional: task.checkbox?.isOptional ?? false })),
    );
    checkNoLostTask(outside, drafts);
    return { drafts, warnings };
  }

  const families = familiesOf([...headed.drafts, ...boxes.map((task) => task.draft)]);
  const rows = tables.map((table) => {
    if (families.size === 0 || families.has(firstLabel(table)?.family ?? "?")) return readTable(table, lines);
    warnings.push(located(table.header.at, "this table's ids are unlike the tasks', so it was left out."));
    return [];
  });
  const bullets = tasks.filter((task) => !task.checkbox).map((task) => task.draft);
  const merged = merge([headed.drafts, boxes.map((task) => task.draft), ...rows, bullets]);
  checkNoLostTask(nodes, merged);
  const drafts = withOutsideDependencies(merged, outside);
  const isSpecKit =
    drafts.length > 0 && headed.drafts.length === drafts.length && drafts.every(({ id }) => isSpecKitId(id));
  return { drafts: isSpecKit ? underHeadings(drafts, outside) : drafts, warnings };
}

function familiesOf(drafts: readonly Draft[]): Set<string> {
  return new Set(drafts.map(({ id }) => (/^task[-_]/i.test(id) ? "task" : familyOf(taskKey(id)))));
}

function underHeadings(drafts: readonly Draft[], outside: readonly Node[]): Draft[] {
  const phases = outside.filter((node) => node.kind === "heading");
  return inWrittenOrder(
    drafts.map((draft) => ({
      draft,
      heading: phases.findLast(({ at }) => at.line < draft.at.line),
      isOptional: false,
    })),
  );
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
      if (!first) positions.set(key, drafts.push(draft) - 1);
      else {
        drafts[position] = {
          ...first,
          title: first.title || draft.title,
          status: agreedStatus(first.status, draft.status, draft.at),
          references: [...first.references, ...draft.references],
          acceptanceCriteria: [...new Set([...first.acceptanceCriteria, ...draft.acceptanceCriteria])],
        };
      }
    }
  }
  return drafts.sort((a, b) => a.at.line - b.at.line);
}
