import { distance } from "fastest-levenshtein";
import { type Place, quoted, type Reference, refusal } from "./draft.ts";
import type { TaskStatus } from "./task.ts";

/** Cancelled work is `blocked`, not `done`: it must not run, and nothing may be built on it. */
const STATUS_WORDS = byWord<TaskStatus>([
  ["todo", "todo open pending new ready backlog planned notstarted notdone incomplete ⬜ ☐ 🔲 ⏳"],
  ["todo", "inprogress doing wip started active ongoing 🚧 🔄"],
  ["done", "done complete completed finished closed merged resolved shipped passed implemented"],
  ["done", "✅ ✔ ✓ ☑"],
  ["blocked", "blocked waiting onhold hold paused deferred postponed draft ⛔ 🚫 🛑 ⏸"],
  ["blocked", "cancelled canceled dropped skipped wontdo wontfix obsolete"],
  ["manual", "manual human needshuman review inreview needsreview"],
]);

export type Field = "status" | "criteria" | "dependsOn" | "requires" | "blocks";

const FIELD_LABELS = byWord<Field>([
  ["status", "status state"],
  ["criteria", "acceptancecriteria acceptance criteria donewhen successcriteria"],
  ["dependsOn", "dependson depends dependsupon dependenton dependencies dependency deps dep"],
  ["dependsOn", "blockedby blockedon waitsfor waitson predecessors"],
  ["requires", "requires needs after prerequisites prerequisite prereqs prereq blockers"],
  ["blocks", "blocks unblocks"],
]);

const LONGEST_LABEL = 20;

/** Long enough that a word within two edits is a slip of the hand, not another word. */
const OFTEN_MISSPELT = ["dependson", "dependencies", "acceptancecriteria"];

/** `Depends on`, `depends_on` and `dependsOn` are one label. */
export function bareWord(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function fieldNamed(label: string): Field | undefined {
  const word = bareWord(label);
  if (word.length > LONGEST_LABEL) return undefined;
  if (word === "dependents") return "blocks";
  if (/^s[atu]{3,4}s$/.test(word) && word !== "stats") return "status";
  return (
    FIELD_LABELS.get(word) ??
    FIELD_LABELS.get(OFTEN_MISSPELT.find((known) => distance(word, known) <= 2) ?? "")
  );
}

export function referenceUnder(field: Field, text: string, at: Place): Reference {
  return { text, at, maybeProse: field !== "dependsOn", reversed: field === "blocks" };
}

/** Reads past decoration and remarks, as in "✅ Done (May)" or "blocked by legal", but not "50% done". */
export function statusNamed(text: string): TaskStatus | undefined {
  if (/^\P{L}*(?:done|complete).*\b(?:except|but|partly|partial|not)|^\W*\d+ ?%/iu.test(text))
    return undefined;
  const [words = ""] = text.replace(/^\P{L}+/u, "").split(/[(,;:.—–\d]|\s(?:-|by|until|for)\s/, 1);
  const symbol = text.replace(/[\s\uFE0F]/g, "");
  return STATUS_WORDS.get(bareWord(words) || symbol) ?? (/^\[x]$/i.test(symbol) ? "done" : undefined);
}

export function readStatus(text: string, at: Place): TaskStatus | undefined {
  if (/^[\s[\]\p{Pd}]*$/u.test(text)) return undefined;
  const status = statusNamed(text);
  if (status) return status;
  throw refusal(at, `${quoted(text)} is not a known status. Use todo, done, blocked or manual.`);
}

/** One status from two statements of it. An empty checkbox states nothing. */
export function agreedStatus(
  first: TaskStatus | undefined,
  second: TaskStatus | undefined,
  at: Place,
): TaskStatus | undefined {
  if (first && second && first !== second) {
    throw refusal(at, `this task is marked both ${first} and ${second}. Keep one.`);
  }
  return first ?? second;
}

function byWord<T>(rows: readonly (readonly [T, string])[]): ReadonlyMap<string, T> {
  return new Map(rows.flatMap(([meaning, words]) => words.split(" ").map((word) => [word, meaning])));
}
