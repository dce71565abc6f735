import { type Place, quoted, refusal } from "../draft.ts";
import { taskKey } from "../ids.ts";
import { familyOf } from "../lookup.ts";
import type { TaskStatus } from "../task.ts";
import { statusNamed } from "../vocabulary.ts";

/** The id that a heading, item or cell starts with, and the rest of its text. */
export interface Label {
  readonly id: string;
  /** `task` for `Task-105`, and empty for `1.2`. */
  readonly family: string;
  readonly rest: string;
  /** Punctuation or the end of the line sets the id apart, as it would not be in a sentence. */
  readonly isSetApart: boolean;
  /** Written as a ticket number is, unlike "Step 2". */
  readonly isHyphenated: boolean;
}

const NUMBER = String.raw`\d+(?:\.\d+)*(?:[a-z]\d?(?![\p{L}\d]))?(?:-(?:\d+|\p{Lu}+)(?![\p{L}\d]))?`;
const NUMBERED_ID = String.raw`(?:\p{L}[\p{L}\p{M}]*(?:[-_]\p{L}+)?(?: ?[\p{Pd}_#] ?| )?|#)?${NUMBER}`;
const NAMED_ID = String.raw`(?:[Tt]ask|TASK)(?:[-_][\p{L}\d_-]+| \p{Lu}\d*)(?=[*_\x60]*[:：])`;
const LABEL = new RegExp(
  String.raw`^(?<open>[*_\x60~[]*)(?<id>${NAMED_ID}|${NUMBERED_ID})(?<close>[*_\x60~]*(?:\](?:\([^()]*\))?)?[*_]*)` +
    String.raw`(?:(?<mark>\s*[:：|–—]|\s+-+(?=\s)|[.)](?!\d)|$)|\s)(?<rest>.*)$`,
  "su",
);
const CHECKBOX = /^\[(?<mark>\s{0,3}[^\s\]]?\s{0,3})\](?!\()(?<optional>\\?\*(?=\s))?\s*/u;
const LEADING_SYMBOLS = /^(?:[\p{So}\uFE0F\u200D]\s*)*/u;
const TRAILING_MARKER =
  /(?:[([]\W{0,3}(?<word>done|completed?|blocked|manual|cancell?ed|deferred|skipped|on hold)(?:(?::| \p{Pd}| by) [^()[\]]*)?[)\]]|(?<symbol>[✅✔✓☑⛔🚫])\uFE0F?(?: ?(?:done|completed?))?|\p{Pd} (?<bare>done|completed|blocked))[*_]*$/iu;
const LEADING_MARKER = /^[([](?<word>done|blocked|manual)[)\]]\s*/i;

export function labelOf(text: string): Label | undefined {
  const undecorated = text.replace(LEADING_SYMBOLS, "").replace(/^\d+[.)] +(?=\W*task\W?\d)/i, "");
  const { open = "", id, close = "", mark, rest = "" } = LABEL.exec(undecorated)?.groups ?? {};
  if (id === undefined) return undefined;
  return {
    id: id
      .replace(/ ?[\p{Pd}#] ?/gu, "-")
      .replace(/^-/, "")
      .replace(" ", "-"),
    family: familyOf(taskKey(id)),
    rest: (close === "" && open !== "" ? rest.replace(open.replace("[", "]"), "") : rest).trim(),
    isSetApart: mark !== undefined || close !== "",
    isHyphenated: /\p{L}[-_]\d/u.test(id),
  };
}

export interface Checkbox {
  /** Empty for an empty box. */
  readonly mark: string;
  /** Kiro puts a star after the box of an optional task. */
  readonly isOptional: boolean;
  readonly rest: string;
}

export function checkboxOf(text: string): Checkbox | undefined {
  const match = CHECKBOX.exec(text);
  const mark = match?.groups?.mark?.trim() ?? "";
  // "[P]" and "[1]" are tags and footnotes.
  if (!match || /[^\P{L}xX]|\d/u.test(mark)) return undefined;
  return { mark, isOptional: Boolean(match.groups?.optional), rest: text.slice(match[0].length) };
}

export function checkboxStatus({ mark }: Checkbox, id: string, at: Place): TaskStatus | undefined {
  if (/^[x✓✔✅]$/iu.test(mark)) return "done";
  // "[-]" is work in progress in Kiro's numbered lists, but cancelled work in note-taking tools.
  if (/^[~/]?$/.test(mark) || (mark === "-" && /^\d/.test(id))) return undefined;
  throw refusal(at, `${quoted(`[${mark}]`)} is not a known checkbox. Use [ ] or [x].`);
}

/** Splits off a status that is written on the title's line, as "(done)" or "✅" is. */
export function markedTitle(title: string, wholeLine: string): { title: string; status?: TaskStatus } {
  const marker = TRAILING_MARKER.exec(title) ?? LEADING_MARKER.exec(title);
  const { word, symbol, bare } = marker?.groups ?? {};
  const status = statusNamed(word ?? symbol ?? bare ?? LEADING_SYMBOLS.exec(wholeLine)?.[0] ?? "");
  const unmarked = (marker ? title.replace(marker[0], "") : title).trim();
  const shown = unmarked.replace(/^(\*\*|~~)([^*~]*)\1$/, "$2");
  if (status && status !== "todo") return { title: shown, status };
  return /^\**~~/.test(wholeLine) || /^~~.*~~$/.test(unmarked)
    ? { title: shown, status: "done" }
    : { title: shown };
}

/** A line without emphasis, link targets or comments. */
export function plain(text: string): string {
  return text
    .replace(/<!--.{0,500}?-->|[*`\\]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "")
    .replace(/\[([^[\]]*)]\([^()]*\)/g, "$1")
    .trim();
}
