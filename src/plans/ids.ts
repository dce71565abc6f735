import { createHash } from "node:crypto";
import type { Task } from "./task.ts";

/** Leaves room for suffixes in a file name of 255 bytes. */
const MAX_ID_BYTES = 80;
const MAX_TITLE_BYTES = 60;

/** Equal for ids that differ only in letter case, zero padding or separator. */
export function taskKey(id: string): string {
  const parts = foldCase(id).match(/[0-9]+|(?:(?![0-9])[\p{L}\p{M}\p{N}])+/gu) ?? [];
  return parts.map((part) => part.replace(/^0+(?=\d)/, "")).join("-");
}

/** `Task-105` gives `task_105`. */
export function fileStem(id: string): string {
  return boundedId(id).replaceAll("-", "_");
}

/** `Task-105` with the title "WikiData SPARQL" gives `task-105-wikidata-sparql`. */
export function branchName({ id, title }: Pick<Task, "id" | "title">): string {
  const prefix = /^\p{L}/u.test(slug(id)) ? "" : "task";
  return [prefix, boundedId(id), truncate(slug(title), MAX_TITLE_BYTES)].filter(Boolean).join("-");
}

/** The id of a task that has only words. It survives rewrapping, and moving within a plan. */
export function hashedId(words: string, digits: number): string {
  return `task-${digest(words.normalize().trim().replace(/\s+/g, " ")).slice(0, digits)}`;
}

function boundedId(id: string): string {
  const whole = slug(id);
  const cut = truncate(whole, MAX_ID_BYTES);
  return cut === whole && cut !== "" ? cut : `${cut || "task"}-${digest(id).slice(0, 12)}`;
}

function slug(text: string): string {
  // A mark only continues a word: alone it is the invisible tail of an emoji.
  return (foldCase(text).match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? []).join("-");
}

/** Upper case first, so that letters with two lower-case forms end as one. */
function foldCase(text: string): string {
  return text.normalize("NFKC").toUpperCase().toLowerCase().normalize();
}

/** Cuts between words where there are several, and never inside a character. */
function truncate(words: string, maxBytes: number): string {
  const { read } = new TextEncoder().encodeInto(words, new Uint8Array(maxBytes));
  if (read === words.length) return words;
  const lastBreak = words.lastIndexOf("-", read);
  return words.slice(0, lastBreak > 0 ? lastBreak : read);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
