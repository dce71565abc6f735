import { type Draft, paragraphs, quoted, type Reference, refusal } from "../draft.ts";
import type { TaskStatus } from "../task.ts";
import { agreedStatus, bareWord, fieldNamed, readStatus } from "../vocabulary.ts";
import { readStakeholder } from "./stakeholder.ts";
import {
  asMarkdown,
  type Entry,
  itemsOf,
  labelled,
  type Mapping,
  mappingOf,
  textOf,
  type Value,
} from "./value.ts";

/** In each list, the first key that a record has wins. */
export const ID_KEYS = ["id", "taskid", "key"];
export const TITLE_KEYS = ["title", "name", "task", "taskname", "summary"];

/** Keys that give a status with a yes or no. */
const FLAGS = new Map<string, TaskStatus>([
  ["done", "done"],
  ["complete", "done"],
  ["completed", "done"],
  ["passes", "done"],
  ["blocked", "blocked"],
  ["manual", "manual"],
]);

export function taskRecord(value: Value): Mapping {
  return mappingOf(value, '{"id": "Task-1", "title": "Add a login page"}');
}

/** A task from keys and values. What is under a key that we do not know joins the description. */
export function readRecord({ entries, at }: Mapping): Draft {
  const words = entries.map(([key]) => bareWord(key));
  const firstOf = (keys: readonly string[]): Entry | undefined =>
    keys.map((key) => entries[words.indexOf(key)]).find(Boolean);
  const id = firstOf(ID_KEYS);
  const title = firstOf(TITLE_KEYS);
  const description = firstOf(["description"]);
  const stakeholders = firstOf(["stakeholders"]);
  if (!id || textOf(id[1], "an id") === "") {
    throw refusal(at, "this task has no id. Give it one, such as Task-1.");
  }

  let status: TaskStatus | undefined;
  const references: Reference[] = [];
  const acceptanceCriteria: string[] = [];
  const extras: string[] = [];
  for (const entry of entries) {
    if ([id, title, description, stakeholders].includes(entry)) continue;
    const [key, value] = entry;
    const field = fieldNamed(key);
    const flag = FLAGS.get(bareWord(key));
    if (flag) {
      status = agreedStatus(status, isYes(entry) ? flag : undefined, value.at);
    } else if (field === "status") {
      status = agreedStatus(status, readStatus(textOf(value, key), value.at), value.at);
    } else if (field === "criteria") {
      for (const criterion of criteriaIn(value)) acceptanceCriteria.push(criterion);
    } else if (!field) {
      extras.push(labelled(entry));
    } else {
      for (const item of itemsOf(value)) {
        references.push({ text: textOf(item, "a dependency"), at: item.at, reversed: field === "blocks" });
      }
    }
  }

  return {
    at,
    id: textOf(id[1], "an id"),
    title: textOf(title?.[1], "a title"),
    description: paragraphs(description ? asMarkdown(description[1]) : "", ...extras),
    status,
    references,
    acceptanceCriteria,
    stakeholders: itemsOf(stakeholders?.[1]).map(readStakeholder),
  };
}

function isYes([key, value]: Entry): boolean {
  const text = textOf(value, key);
  if (/^(?:true|yes|y|1|\[?x\]?|[✅✔✓☑]\uFE0F?|\d{4}-\d\d-\d\d.*)$/iu.test(text)) return true;
  if (/^(?:false|no|n|0|\[ ?\]|[-❌⬜☐]?)$/iu.test(text)) return false;
  throw refusal(value.at, `${quoted(key)} must be true or false, not ${quoted(text)}.`);
}

/** A list has one criterion an item, and a text one a line. */
function criteriaIn(value: Value): string[] {
  const texts = value.kind === "scalar" ? value.text.split(/\n|<br ?\/?>/) : itemsOf(value).map(asMarkdown);
  return texts.map((text) => text.trim().replace(/^[-*] +(?:\[[ x]] +)?/i, "")).filter(Boolean);
}
