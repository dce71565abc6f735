import { basename, join } from "node:path";
import { glob } from "tinyglobby";
import { readRecord, taskRecord } from "./data/record.ts";
import { parseYaml } from "./data/yaml.ts";
import { type Draft, type Reading, refusal } from "./draft.ts";
import { criteriaIn } from "./markdown/body.ts";
import { checkIntact, FRONT_MATTER, type Node, outlineOf, withoutFrontMatter } from "./markdown/outline.ts";
import { checkNotMergeMarker, checkSize, readSource, type Source } from "./source.ts";

/** The rest of the front matter is the board's own: dates, labels, assignees and card order. */
const READ_KEYS = /^(?:id|title|status|dependencies):/;
const SECTION_MARKER = /^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?/gm;

/** A Backlog.md folder or its `tasks` folder, with a file for each task. Undefined for any other. */
export async function readBacklog(folder: string, name: string): Promise<Reading | undefined> {
  const board = basename(folder) === "tasks" ? ".." : ".";
  const found = await glob(["tasks/*.md", "completed/*.md"], {
    cwd: join(folder, board),
    ignore: "*/readme.md",
    caseSensitiveMatch: false,
  });
  if (!found.some((file) => /-\d/.test(file))) return undefined;

  let size = 0;
  const drafts = found.sort(new Intl.Collator("en", { numeric: true }).compare).map((file) => {
    const source = readSource(join(folder, board, file), join(name, board, file));
    checkSize((size += source.text.length), name);
    const draft = readTaskFile(source);
    // Finished work often names tasks that were archived since, and it waits for nothing.
    const isDone = file.startsWith("completed/") || draft.status === "done";
    return isDone ? { ...draft, status: "done" as const, references: [] } : draft;
  });
  return { drafts, warnings: [] };
}

function readTaskFile({ file, text }: Source): Draft {
  const [matter, yaml] = FRONT_MATTER.exec(text) ?? [];
  if (matter === undefined || yaml === undefined) {
    throw refusal(
      { file, line: 1 },
      "a Backlog.md task starts with front matter that gives its id and title. Add it, or move the file.",
    );
  }
  const outline = outlineOf({ file, text: withoutFrontMatter(text) });
  checkIntact(outline);
  return {
    ...readRecord(taskRecord(parseYaml({ file, text: `\n${readKeysOnly(yaml, file)}` }))),
    description: text.slice(matter.length).replace(SECTION_MARKER, "").trim(),
    acceptanceCriteria: criteriaIn(criteriaSection(outline.nodes)).texts.map((criterion) =>
      criterion.replace(/^#\d+ /, ""),
    ),
  };
}

/** Blanks the other keys, because Backlog.md accepts `assignee: @name`, which is not YAML. */
function readKeysOnly(yaml: string, file: string): string {
  let isRead = false;
  const lines = yaml.split("\n").map((line, index) => {
    checkNotMergeMarker(line, { file, line: index + 2 });
    if (/^\w/.test(line)) isRead = READ_KEYS.test(line);
    return isRead ? line : "";
  });
  return lines.join("\n");
}

/** The plan and the definition of done are checklists too, but not criteria. */
function criteriaSection(nodes: readonly Node[]): Node[] {
  let isInside = false;
  return nodes.filter(({ kind, level, text }) => {
    if (kind === "heading" && level <= 2) isInside = /^acceptance criteria/i.test(text);
    return isInside;
  });
}
