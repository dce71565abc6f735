import { ID_KEYS, readRecord, TITLE_KEYS } from "../data/record.ts";
import type { Entry } from "../data/value.ts";
import { type Draft, refusal } from "../draft.ts";
import { bareWord, fieldNamed } from "../vocabulary.ts";
import { labelOf, markedTitle, plain } from "./label.ts";
import type { Node } from "./outline.ts";

export interface Table {
  readonly header: Node;
  readonly rows: Node[];
}

const ID_HEADERS = [...ID_KEYS, "no", "number", "ticket"];

/** The tables that have a column of ids, and something to say about each. */
export function taskTables(nodes: readonly Node[]): Table[] {
  const tables: Table[] = [];
  for (const node of nodes) {
    if (node.kind === "header-row") tables.push({ header: node, rows: [] });
    if (node.kind === "row" && node.cells?.some(Boolean)) tables.at(-1)?.rows.push(node);
  }
  return tables.filter((table) => {
    const names = columnNames(table);
    const isAboutTasks = (name: string): boolean =>
      [...TITLE_KEYS, "description"].includes(bareWord(name)) || fieldNamed(name) === "dependsOn";
    return idColumn(table) >= 0 && (names.some(isAboutTasks) || tableFamily(table) === "task");
  });
}

/** The kind of id that a table's rows have, going by the first. */
export function tableFamily(table: Table): string | undefined {
  return labelOf(table.rows[0]?.cells?.[idColumn(table)] ?? "")?.family;
}

export function readTable(table: Table, lines: readonly string[]): Draft[] {
  const names = columnNames(table);
  const ids = idColumn(table);
  return table.rows.map(({ cells = [], at }) => {
    if (cellCount(lines[at.line - 1] ?? "") > names.length) {
      throw refusal(at, 'this row has more cells than the header. Write a "|" inside a cell as "\\|".');
    }
    const entry = (key: string, text: string): Entry => [key, { kind: "scalar", at, text }];
    const idCell = cells[ids] ?? "";
    const label = labelOf(idCell);
    const others = names.flatMap((name, column) => {
      const cell = cells[column] ?? "";
      const isText = (fieldNamed(name) ?? "criteria") === "criteria";
      return column === ids || name === "#" ? [] : [entry(name || "Done", isText ? cell : plain(cell))];
    });
    const draft = readRecord({
      kind: "mapping",
      at,
      entries: [
        entry("id", label?.id ?? plain(idCell)),
        ...(label?.rest ? [entry("title", label.rest)] : []),
        ...others,
      ],
    });
    const { title, status } = markedTitle(draft.title, idCell);
    return { ...draft, title, status: draft.status ?? status };
  });
}

function columnNames({ header }: Table): string[] {
  return (header.cells ?? []).map(plain);
}

/** A column that holds `Task-1` beats one of row numbers, whatever they are called. */
function idColumn(table: Table): number {
  const names = columnNames(table);
  const labels = (table.rows[0]?.cells ?? []).map(labelOf);
  const candidates = [
    names.findIndex(
      (name, column) => !fieldNamed(name) && labels[column]?.family === "task" && labels[column].isSetApart,
    ),
    names.findIndex((name) => name === "#" || ID_HEADERS.includes(bareWord(name))),
    names.findIndex((name, column) => bareWord(name) === "task" && labels[column]?.isSetApart),
  ];
  return candidates.find((column) => column >= 0) ?? -1;
}

/** The parser discards cells past the header's count, so the line itself must be counted. */
function cellCount(line: string): number {
  const cells = line.replace(/^[\s>]*\|/, "").split(/(?<!\\)\|/);
  return cells.findLastIndex((cell) => cell.trim() !== "") + 1;
}
