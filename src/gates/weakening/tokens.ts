import type { File } from "@babel/types";
import { lineOf } from "../imports/syntax.ts";

export interface Token {
  /** A string's text is its content, without quotes. */
  readonly text: string;
  readonly kind: "code" | "string" | "comment";
  readonly line: number;
  readonly start: number;
  readonly end: number;
}

const DOUBLE = String.raw`"(?:\\[^]|[^"\\\n])*"`;
const SINGLE = String.raw`'(?:\\[^]|[^'\\\n])*'`;
const C_COMMENT = String.raw`//.*|/\*[^]*?(?:\*/|$)`;

function lexer(comment: string, string: string): RegExp {
  return new RegExp(`(?<comment>${comment})|(?<string>${string})|\\w+|\\S`, "g");
}

/** Just enough of each language to tell code from strings and comments. */
const LEXERS = {
  python: lexer(
    "#.*",
    String.raw`[rRbBuUfF]{0,2}(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|${DOUBLE}|${SINGLE})`,
  ),
  rust: lexer(
    C_COMMENT,
    String.raw`b?r(?<fence>#*)"[^]*?"\k<fence>|b?"(?:\\[^]|[^"\\])*"|'(?:\\.[^']{0,8}|[^'\\])'`,
  ),
  go: lexer(C_COMMENT, `\`[^\`]*\`|${DOUBLE}|${SINGLE}`),
  web: lexer(`${C_COMMENT}|<!--[^]*?(?:-->|$)`, `\`[^\`]*\`|${DOUBLE}|${SINGLE}`),
};

export type Language = keyof typeof LEXERS;

export function lex(language: Language, source: string): Token[] {
  let line = 1;
  let newline = source.indexOf("\n");
  return Array.from(source.matchAll(LEXERS[language]), ({ 0: raw, index: start, groups }) => {
    for (; newline >= 0 && newline < start; line++) newline = source.indexOf("\n", newline + 1);
    const kind = groups?.comment ? "comment" : groups?.string ? "string" : "code";
    return { text: kind === "string" ? unquote(raw) : raw, kind, line, start, end: start + raw.length };
  });
}

function unquote(raw: string): string {
  const [opening = "", quotes = ""] = /^\w*(#*(?:"""|'''|["'`]))/.exec(raw) ?? [];
  return raw.slice(opening.length, -quotes.length).replaceAll(/\\(?=["'])|\r/g, "");
}

/** Babel exports no type for its tokens. */
interface BabelToken extends Pick<File, "loc"> {
  readonly type: string | { readonly label: string };
  readonly value?: unknown;
  readonly start: number;
  readonly end: number;
}

export function scriptTokens(file: File, source: string): Token[] {
  const tokens: readonly BabelToken[] = file.tokens ?? [];
  return tokens.flatMap((token): Token[] => {
    const { type, value, start, end } = token;
    const place = { line: lineOf(token), start, end };
    const raw = source.slice(start, end);
    if (typeof type === "string") return [{ ...place, kind: "comment", text: raw }];
    if (type.label === "string") return [{ ...place, kind: "string", text: String(value) }];
    if (type.label === "num") return [{ ...place, kind: "code", text: String(value) }];
    // Formatters re-indent inline snapshots and JSX.
    const isText = type.label === "template" || type.label === "jsxText";
    if (isText) return [{ ...place, kind: "string", text: raw.replaceAll(/\s*\n\s*/g, "\n") }];
    return raw === "`" || raw === "" ? [] : [{ ...place, kind: "code", text: raw }];
  });
}

/** The words of some code, without what a formatter may add, drop or respell. */
export function wordsOf(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ kind, text }, index) => {
    if (kind === "comment" || (kind === "code" && "(),;\\".includes(text))) return [];
    const isKey = tokens[index + 1]?.text === ":";
    return kind === "string" && !isKey ? `"${text}"` : text;
  });
}

/** The tokens as one line to match patterns against, with strings blanked. */
export function shapeOf(tokens: readonly Token[]): string {
  return tokens.map(({ kind, text }) => (kind === "string" ? '""' : text)).join(" ");
}

/** 1 for an opening bracket, -1 for a closing one. */
export function nesting({ kind, text }: Token): number {
  return kind !== "code" ? 0 : "([{".includes(text) ? 1 : ")]}".includes(text) ? -1 : 0;
}

/** The index after the bracket that closes the one at `open`. */
export function groupEnd(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let index = open; index < tokens.length; index++) {
    const token = tokens[index];
    depth += token ? nesting(token) : 0;
    if (depth <= 0) return index + 1;
  }
  return tokens.length;
}

/** The comma-separated items between the bracket at `open` and its partner. */
export function itemsOf(tokens: readonly Token[], open: number): Token[][] {
  const items: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens.slice(open + 1, groupEnd(tokens, open) - 1)) {
    depth += nesting(token);
    if (depth === 0 && token.kind === "code" && token.text === ",") items.push([]);
    else items.at(-1)?.push(token);
  }
  return items.filter((item) => item.length > 0);
}

/** The index of the next of these marks, or the end. */
export function indexFrom(tokens: readonly Token[], start: number, ...marks: string[]): number {
  let index = start;
  while (
    index < tokens.length &&
    !(tokens[index]?.kind === "code" && marks.includes(tokens[index]?.text ?? ""))
  )
    index++;
  return index;
}
