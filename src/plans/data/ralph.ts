import { type Draft, quoted, refusal } from "../draft.ts";
import { inSequence } from "../sequence.ts";
import { fieldNamed } from "../vocabulary.ts";
import { readRecord, taskRecord } from "./record.ts";
import { itemsOf, type Mapping, textOf, type Value, valueAt, without } from "./value.ts";

/** Ralph builds each story on those of earlier priority, unless stories name their dependencies. */
export function readRalph(userStories: Value): Draft[] {
  const stories = itemsOf(userStories).map(taskRecord);
  const drafts = stories
    .toSorted((a, b) => priorityOf(a) - priorityOf(b))
    .map((story) => readRecord(without(story, ["priority"])));
  const namesDependencies = stories.some(({ entries }) =>
    entries.some(([key]) => fieldNamed(key) === "dependsOn"),
  );
  return namesDependencies ? drafts : inSequence(drafts.map((draft) => ({ drafts: [draft] })));
}

function priorityOf(story: Mapping): number {
  const text = textOf(valueAt(story, "priority"), "a priority");
  const priority = text === "" ? Number.MAX_SAFE_INTEGER : Number(text.replace(/^p/i, ""));
  if (Number.isFinite(priority)) return priority;
  throw refusal(story.at, `a story's priority must be a number, not ${quoted(text)}.`);
}
