import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Draft, located, quoted, type Reading, refusal } from "../draft.ts";
import { readSource } from "../source.ts";
import { parseJson } from "./json.ts";
import { readRecord, taskRecord } from "./record.ts";
import { type Entry, itemsOf, type Mapping, textOf, type Value, valueAt, without } from "./value.ts";

const BOOKKEEPING = ["priority", "updatedat", "complexity", "recommendedsubtasks", "expansionprompt"];

/** Task Master keeps one list of tasks under each tag. */
export function tagsOf(document: Mapping): Entry[] {
  return document.entries.filter(([, value]) => valueAt(value, "tasks")?.kind === "list");
}

/** Reads the tag that Task Master itself is on, since ids repeat from tag to tag. */
export function readTaskMaster(document: Mapping, path: string): Reading {
  const tags = tagsOf(document);
  const wanted = currentTag(path, document.at.file);
  const tag = tags.length === 1 ? tags[0] : tags.find(([name]) => name === wanted);
  const others = tags
    .filter((other) => other !== tag)
    .map(([name]) => quoted(name))
    .join(", ");
  const fix = 'Switch with "task-master use-tag NAME".';
  if (!tag) throw refusal(document.at, `there is no tag ${quoted(wanted)}, only ${others}. ${fix}`);
  const [name, content] = tag;
  return {
    ...(name !== "master" && { part: name }),
    drafts: itemsOf(valueAt(content, "tasks")).map(readTaskMasterTask),
    warnings: others ? [located(content.at, `read the tag ${quoted(name)}, not ${others}. ${fix}`)] : [],
  };
}

/** Subtasks are steps in their task's description, so waiting for `3.2` is waiting for `3`. */
export function readTaskMasterTask(value: Value): Draft {
  const draft = readRecord(without(taskRecord(value), BOOKKEEPING));
  const references = draft.references.flatMap((reference) => {
    const parent = /^(\d+)\.\d+$/.exec(reference.text)?.[1];
    return parent === draft.id ? [] : [{ ...reference, text: parent ?? reference.text }];
  });
  return { ...draft, references };
}

function currentTag(tasksPath: string, tasksFile: string): string {
  const stateBeside = (tasks: string): string => join(tasks, "../../state.json");
  if (!existsSync(stateBeside(tasksPath))) return "master";
  const state = parseJson(readSource(stateBeside(tasksPath), stateBeside(tasksFile)));
  return textOf(valueAt(state, "currenttag"), "currentTag") || "master";
}
