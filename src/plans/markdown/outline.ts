import MarkdownIt, { type Token } from "markdown-it";
import { type Place, refusal } from "../draft.ts";
import { checkNotMergeMarker, type Source } from "../source.ts";

/** A line that can mean something to a plan. Code and comments have none. */
export interface Node {
  readonly kind: "heading" | "item" | "text" | "header-row" | "row";
  readonly at: Place;
  /** Without the marks of its heading, list or quotation. */
  readonly text: string;
  /** A heading's level, and otherwise how many lists it is in. */
  readonly level: number;
  /** Its last line. An item's includes all that is nested in it. */
  readonly end: number;
  /** An item's first paragraph, of which `text` is the first line. */
  readonly paragraph?: string;
  readonly cells?: readonly string[];
}

export interface Outline {
  readonly lines: readonly string[];
  readonly nodes: readonly Node[];
  /** Fences and comments that never close, and so hide what follows them. */
  readonly unclosed: readonly { at: Place; what: string }[];
}

/** Starts with a `key:` line and holds no task heading, unlike the text between two rules. */
export const FRONT_MATTER = /^---[ \t]*\n(?=[\w-]+:)((?:(?!\n#+ \D{0,20}\d+:)[^])*?)\n---[ \t]*(?:\n|$)/;

/** Keeps the lines, so that those below keep their numbers. */
export function withoutFrontMatter(text: string): string {
  return text.replace(FRONT_MATTER, (matter) => matter.replace(/.+/g, ""));
}

// Underlined headings are off: a "---" between tasks would make a heading of the line above it.
const parser = new MarkdownIt({ html: true }).disable(["lheading", "reference"]);
parser.core.ruler.enableOnly(["block"]);

export function outlineOf({ file, text }: Source): Outline {
  // Text pasted from a web page or a word processor holds spaces that Markdown does not know.
  const tokens = parser.parse(text.replace(/[\u00A0\u202F\u3000]/g, " ").replace(/[\u200B\uFEFF]/g, ""), {});
  const nodes: Node[] = [];
  const unclosed: { at: Place; what: string }[] = [];
  let depth = 0;

  function addLines(content: string, start: number, from = 0): void {
    content
      .trimEnd()
      .split("\n")
      .forEach((line, offset) => {
        if (offset < from) return;
        const at = { file, line: start + offset };
        nodes.push({ kind: "text", at, text: line.trim(), level: depth, end: at.line });
      });
  }

  tokens.forEach((token, index) => {
    if (token.type === "list_item_open") depth++;
    if (token.type === "list_item_close") depth--;
    if (!token.map) return;
    const [before, end] = token.map;
    const at = { file, line: before + 1 };
    const previous = tokens[index - 1];
    const inline = tokens[index + 1]?.content ?? "";

    switch (token.type) {
      case "heading_open":
        nodes.push({ kind: "heading", at, text: inline, level: Number(token.tag.slice(1)), end });
        break;
      case "paragraph_open":
        if (previous?.type === "list_item_open") {
          const [first = ""] = inline.split("\n", 1);
          const item = { at, text: first.trim(), level: depth, paragraph: inline };
          nodes.push({ kind: "item", ...item, end: previous.map?.[1] ?? end });
        }
        addLines(inline, at.line, previous?.type === "list_item_open" ? 1 : 0);
        break;
      case "tr_open": {
        const cells = cellsAfter(tokens, index);
        const kind = previous?.type === "thead_open" ? "header-row" : "row";
        nodes.push({ kind, at, text: cells.join(" | "), level: depth, end, cells });
        break;
      }
      case "code_block":
        // Straight under a heading, an indent is more often a habit than a code sample.
        if (previous?.type === "heading_close" && previous.level === 0 && nodes.at(-1)?.end === before) {
          addLines(token.content, at.line);
        }
        break;
      case "html_block":
        if (!token.content.trimStart().startsWith("<!--")) addLines(token.content, at.line);
        else if (!token.content.includes("-->")) unclosed.push({ at, what: "comment" });
        break;
      case "fence":
        if (isUnclosed(token, end - before)) unclosed.push({ at, what: "code fence" });
        break;
    }
  });
  return { lines: text.split("\n"), nodes, unclosed };
}

/** Refuses a document whose structure is not what its author sees. */
export function checkIntact({ lines, nodes, unclosed }: Outline): void {
  for (const { at } of nodes) checkNotMergeMarker(lines[at.line - 1] ?? "", at);
  const [first] = unclosed;
  if (first) {
    throw refusal(first.at, `this ${first.what} is unclosed, so it hides what follows. Close it.`);
  }
}

function cellsAfter(tokens: readonly Token[], row: number): string[] {
  const cells: string[] = [];
  // Each cell is three tokens: open, content, close.
  for (let index = row + 1; /^t[hd]_open$/.test(tokens[index]?.type ?? ""); index += 3) {
    cells.push(tokens[index + 1]?.content ?? "");
  }
  return cells;
}

function isUnclosed({ content, markup }: Token, lineCount: number): boolean {
  const contentLines = content === "" ? [] : content.replace(/\n$/, "").split("\n");
  if (contentLines.length > lineCount - 2) return true;
  // Left open, a fence runs through later headings and is closed by the next sample's last line.
  const reopening = contentLines.findIndex((line) => line.startsWith(markup) && /\w/.test(line));
  return contentLines.slice(0, Math.max(reopening, 0)).some((line) => /^#{1,6} .*\d/.test(line));
}
