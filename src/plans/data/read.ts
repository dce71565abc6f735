import { type Draft, located, quoted, type Reading, refusal } from "../draft.ts";
import { checkNotMergeMarker, type Source } from "../source.ts";
import { parseJson } from "./json.ts";
import { readRalph } from "./ralph.ts";
import { readRecord, taskRecord } from "./record.ts";
import { readTaskMaster, readTaskMasterTask, tagsOf } from "./task-master.ts";
import { itemsOf, type Mapping, type Value, valueAt } from "./value.ts";
import { parseYaml } from "./yaml.ts";

/** A YAML or JSON plan, whose shape tells which tool wrote it. */
export function readData(source: Source, path: string): Reading {
  const document = parse(source);
  if (document.kind !== "mapping") return { drafts: readTasks(document), warnings: [] };

  const stories = valueAt(document, "userstories") ?? valueAt(document, "stories");
  const list = stories ?? valueAt(document, "tasks");
  if (list) {
    const drafts = stories ? readRalph(stories) : readTasks(list);
    return { drafts, warnings: listsBeside(list, document) };
  }
  if (tagsOf(document).length > 0) return readTaskMaster(document, path);
  if (valueAt(document, "id")) return { drafts: [readRecord(document)], warnings: [] };
  throw refusal(document.at, 'no tasks found. Write a list of tasks, alone or under "tasks".');
}

function parse(source: Source): Value {
  const { file, text } = source;
  text.split("\n").forEach((line, index) => checkNotMergeMarker(line, { file, line: index + 1 }));
  return /\.ya?ml$/i.test(file) ? parseYaml(source) : parseJson(source);
}

function readTasks(tasks: Value): Draft[] {
  if (tasks.kind === "mapping") return tasks.entries.map(([id, task]) => readKeyedTask(id, task));
  const items = itemsOf(tasks);
  const isTaskMaster = items.some((item) => valueAt(item, "teststrategy"));
  return items.map((item) => (isTaskMaster ? readTaskMasterTask(item) : readRecord(taskRecord(item))));
}

function readKeyedTask(id: string, task: Value): Draft {
  const { at } = task;
  const entries = task.kind === "mapping" ? task.entries : [["title", task] as const];
  return readRecord({ kind: "mapping", at, entries: [["id", { kind: "scalar", at, text: id }], ...entries] });
}

function listsBeside(tasks: Value, document: Mapping): string[] {
  return document.entries
    .filter(([, value]) => value !== tasks && itemsOf(value).some((item) => valueAt(item, "id")))
    .map(([key, { at }]) => located(at, `the entries under ${quoted(key)} were not read as tasks.`));
}
