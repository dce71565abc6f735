import type { ParserPlugin } from "@babel/parser";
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
  "CommentBlock",
  "CommentLine",
]);

/** In these languages a tool reports every function that was compiled, so a file without one has nothing to run. */
const FUNCTION_KEYWORDS = new Map([
  ["rust", /\bfn\b/],
  ["go", /\bfunc\b/],
]);

/** The numbers of the lines that hold code to run, as opposed to blanks, comments, imports and types. */
export async function codeLines(path: string, source: string): Promise<Set<number>> {
  const language = languageOf(path) ?? "";
  if (FUNCTION_KEYWORDS.get(language)?.test(source) === false) return new Set();
  const ranges = language === "javascript" ? await inertSyntax(path, source) : undefined;
  const code = blankOut(source, ranges ?? commentsOf(source, language));
  return new Set(code.split("\n").flatMap((text, index) => (/[^\s;]/.test(text) ? [index + 1] : [])));
}

type Range = readonly [start: number, end: number];

async function inertSyntax(path: string, source: string): Promise<Range[] | undefined> {
  const { parse } = await import("@babel/parser");
  const plugins: ParserPlugin[] = ["decorators-legacy", "typescript"];
  if (!/\.[cm]?ts$/.test(path)) plugins.push("jsx");
  let pending: unknown[];
  try {
    const file = parse(source, {
      sourceType: "unambiguous",
      errorRecovery: true,
      attachComment: false,
      plugins,
    });
    pending = [file.program, file.comments];
  } catch {
    return undefined;
  }

  const ranges: Range[] = [];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== "object" || value === null) continue;
    const node: SyntaxNode = value;
    if (isInert(node)) ranges.push([node.start ?? 0, node.end ?? 0]);
    else for (const child of Object.values(value)) pending.push(child);
  }
  return ranges;
}

interface SyntaxNode {
  readonly type?: string;
  readonly start?: number;
  readonly end?: number;
  readonly declare?: boolean;
  readonly declaration?: SyntaxNode | null;
}

function isInert({ type = "", declare, declaration }: SyntaxNode): boolean {
  if (type === "ExportNamedDeclaration" || type === "ExportDefaultDeclaration")
    return !declaration || isInert(declaration);
  return INERT.has(type) || declare === true;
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
