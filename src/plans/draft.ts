import { SetupError } from "../core/errors.ts";
import type { Task, TaskStatus } from "./task.ts";

export interface Place {
  readonly file: string;
  readonly line: number;
}

/** Other tasks, as someone wrote them: an id, a list or a range. */
export interface Reference {
  readonly text: string;
  readonly at: Place;
  /** Under a label such as "Requires", which may introduce a Node version instead. */
  readonly maybeProse?: boolean;
  /** The named tasks wait for this one, as under "Blocks". */
  readonly reversed?: boolean;
}

/** A task as a reader found it, before it is checked against the others. */
export interface Draft extends Omit<Task, "dependsOn" | "status"> {
  readonly at: Place;
  readonly status: TaskStatus | undefined;
  readonly references: readonly Reference[];
  /** Exact ids that the format's own order puts first. */
  readonly follows?: readonly string[];
}

/** What every reader returns. */
export interface Reading {
  readonly drafts: readonly Draft[];
  readonly warnings: readonly string[];
  /** Which of a file's several plans this is, where it holds several. */
  readonly part?: string;
}

export function located(at: Place, message: string): string {
  return `${at.file}:${at.line}: ${message}`;
}

export function refusal(at: Place, message: string): SetupError {
  return new SetupError(located(at, message));
}

/** The user's words in a message: short, on one line, with control characters escaped. */
export function quoted(text: string): string {
  return JSON.stringify(shortTitle(text));
}

const MAX_TITLE_LENGTH = 72;

/** The start of a text's first line, cut between words. */
export function shortTitle(text: string): string {
  const [line = ""] = text.trim().split("\n", 1);
  const characters = Array.from(line.trim().slice(0, 4 * MAX_TITLE_LENGTH));
  if (characters.length <= MAX_TITLE_LENGTH) return characters.join("");
  const cut = characters.slice(0, MAX_TITLE_LENGTH).join("");
  return `${cut.replace(/\s+\S{0,20}$/, "")}…`;
}

export function paragraphs(...texts: readonly string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
