import type { Node } from "@babel/types";
import { parseScript, walk } from "../imports/syntax.ts";
import { languageOf } from "./source-files.ts";

/** Syntax that leaves nothing behind to run. */
const INERT = new Set([
  "ImportDeclaration",
  "ExportAllDeclaration",
  "TSImportEqualsDeclaration",
  "TSInterfaceDeclaration",
  "TSTypeAliasDeclaration",
  "TSDeclareFunction",
  "TSDeclareMethod",
  "TSTypeAnnotation",
  "Directive",
  "InterpreterDirective",
]);

/** In these languages a tool reports every function that was compiled, so a file without one has nothing to run. */
const FUNCTION_KEYWORDS = new Map([
  ["rust", /\bfn\b/],
  ["go", /\bfunc\b/],
]);

/** The numbers of the lines that hold code to run, as opposed to blanks, comments, imports and types. */
export function codeLines(path: string, source: string): Set<number> {
  const language = languageOf(path) ?? "";
  if (FUNCTION_KEYWORDS.get(language)?.test(source) === false) return new Set();
  const ranges = language === "javascript" ? inertSyntax(path, source) : undefined;
  const code = blankOut(source, ranges ?? commentsOf(source, language));
  return new Set(code.split("\n").flatMap((text, index) => (/[^\s;]/.test(text) ? [index + 1] : [])));
}

type Range = readonly [start: number, end: number];

function inertSyntax(path: string, source: string): Range[] | undefined {
  const file = parseScript(path, source);
  if (!file) return undefined;
  const inert: Pick<Node, "start" | "end">[] = [...(file.comments ?? [])];
  walk(file.program, (node) => {
    if (!isInert(node)) return undefined;
    inert.push(node);
    return "skip";
  });
  return inert.map(({ start, end }) => [start ?? 0, end ?? 0]);
}

function isInert(node: Node): boolean {
  if (node.type === "ExportNamedDeclaration" || node.type === "ExportDefaultDeclaration")
    return !node.declaration || isInert(node.declaration);
  return INERT.has(node.type) || ("declare" in node && node.declare === true);
}

function commentsOf(source: string, language: string): Range[] {
  const comment =
    language === "python" || language === "ruby"
      ? /^[ \t]*(?:#.*|"""[^]*?(?:"""|(?![^]))|'''[^]*?(?:'''|(?![^])))|("""[^]*?(?:"""|(?![^])))/gm
      : /^[ \t]*(?:\/\/.*|\/\*[^]*?(?:\*\/|(?![^])))/gm;
  // A string that starts in mid-line is matched only so that its end is not taken for a docstring's start.
  return [...source.matchAll(comment)].flatMap(({ index, 0: text, 1: string }) =>
    string === undefined ? [[index, index + text.length] as const] : [],
  );
}

/** Removes the ranges but keeps their line breaks. */
function blankOut(source: string, ranges: readonly Range[]): string {
  let kept = "";
  let position = 0;
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (end <= position) continue;
    kept +=
      source.slice(position, start) + source.slice(Math.max(start, position), end).replace(/[^\n]+/g, "");
    position = end;
  }
  return kept + source.slice(position);
}
