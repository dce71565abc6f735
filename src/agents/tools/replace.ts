import { linesOf, withEndingsOf } from "./files.ts";
import { ToolError } from "./tool.ts";

const PLACES_SHOWN = 5;

export interface Replaced {
  readonly text: string;
  /** Where the new text starts. */
  readonly line: number;
  /** False if the match ignored whitespace. */
  readonly exact: boolean;
}

interface Match {
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
}

/** Replaces the one place that `oldText` names. Every other byte stays, mixed line endings included. */
export function replaceOnce(text: string, oldText: string, newText: string): Replaced {
  const exact = exactMatches(text, oldText, newText);
  const matches = exact.length > 0 ? exact : looseMatches(text, oldText, newText);
  const lineAt = (offset: number) => text.slice(0, offset).split("\n").length;
  const [match] = matches;
  if (!match) throw new ToolError(`old_text was not found, so nothing changed. ${hint(text, oldText)}`);
  if (matches.length > 1) {
    const lines = matches.slice(0, PLACES_SHOWN).map(({ start }) => lineAt(start));
    throw new ToolError(
      `old_text matches several places (at lines ${lines.join(", ")}), so nothing changed. ` +
        "Add neighbouring lines until it matches one.",
    );
  }
  const { start, end, replacement } = match;
  const replaced = text.slice(start, end);
  const inserted = withEndingsOf(replaced.includes("\n") ? replaced : text, replacement);
  return {
    text: text.slice(0, start) + inserted + text.slice(end),
    line: lineAt(start),
    exact: exact.length > 0,
  };
}

/** Literal, except that either line ending matches the other. Overlapping matches count. */
function exactMatches(text: string, oldText: string, replacement: string): Match[] {
  const [haystack, needle] = [text.replaceAll("\r\n", "\n"), oldText.replaceAll("\r\n", "\n")];
  const matches: Match[] = [];
  const [starts, ends] = [originalOffsets(text), originalOffsets(text)];
  let at = haystack.indexOf(needle);
  for (; at !== -1 && matches.length < PLACES_SHOWN; at = haystack.indexOf(needle, at + 1)) {
    matches.push({ start: starts(at), end: ends(at + needle.length), replacement });
  }
  return matches;
}

/** Maps rising offsets in the text with CRLF read as LF back to offsets in the text itself. */
function originalOffsets(text: string): (offset: number) => number {
  let skipped = 0;
  let next = text.indexOf("\r\n");
  return (offset) => {
    for (; next !== -1 && next < offset + skipped; next = text.indexOf("\r\n", next + 2)) skipped += 1;
    return offset + skipped;
  };
}

/** Whole lines that differ from `oldText` only in their indentation and in runs of spaces. */
function looseMatches(text: string, oldText: string, newText: string): Match[] {
  const wanted = linesOf(oldText);
  if (oldText.trim() === "") return [];
  const pattern = wanted.map(squeeze);
  let offset = 0;
  const lines = text.split("\n").map((raw) => {
    const line = raw.replace(/\r$/, "");
    const start = offset;
    offset += raw.length + 1;
    return { line, squeezed: squeeze(line), start, end: start + line.length, next: offset };
  });
  return lines.flatMap(({ start }, first) => {
    const last = lines[first + wanted.length - 1];
    if (!last || !pattern.every((line, index) => lines[first + index]?.squeezed === line)) return [];
    const found = lines.slice(first, first + wanted.length).map(({ line }) => line);
    return [
      {
        start,
        end: oldText.endsWith("\n") ? last.next : last.end,
        replacement: reindent(newText, wanted, found),
      },
    ];
  });
}

/** Indents the new text as the file is indented, going by how the model's old text differed from the file. */
function reindent(newText: string, wanted: readonly string[], found: readonly string[]): string {
  const pairs = wanted
    .flatMap((line, index) =>
      line.trim() ? [{ given: indentOf(line), real: indentOf(found[index] ?? "") }] : [],
    )
    .sort((a, b) => b.given.length - a.given.length);
  if (pairs.every(({ given, real }) => given === real)) return newText;
  const unsure = new ToolError(
    "old_text matches only if indentation is ignored, and it is unclear how new_text should be indented, so " +
      "nothing changed. Read the lines again and copy their indentation exactly.",
  );
  if (pairs.some((a) => pairs.some((b) => (a.given === b.given) !== (a.real === b.real)))) throw unsure;
  // A depth that the old text lacks can be worked out only if the model's whole passage was shifted sideways.
  const isShift = new Set(pairs.map(({ given, real }) => real.length - given.length)).size === 1;
  return newText.replaceAll(/^[ \t]*(?=\S)/gm, (indent) => {
    const pair = pairs.find(({ given }) => indent.startsWith(given));
    if (pair?.given === indent) return pair.real;
    const real = pair && pair.real + indent.slice(pair.given.length);
    if (real === undefined || !isShift || /\t | \t/.test(real)) throw unsure;
    return real;
  });
}

function hint(text: string, oldText: string): string {
  const opening = linesOf(oldText).map(squeeze).find(Boolean);
  const index = opening ? linesOf(text).findIndex((line) => squeeze(line).includes(opening)) : -1;
  return index === -1
    ? "Read the file again and copy the text exactly, without the line numbers."
    : `Its first line is at line ${index + 1}, but what follows differs. Read from there and copy the text exactly.`;
}

function squeeze(line: string): string {
  return line.trim().replaceAll(/\s+/g, " ");
}

function indentOf(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}
