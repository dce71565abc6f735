import type { Node } from "@babel/types";
import { chainOf, lineOf, literalText, parseScript, walk } from "./syntax.ts";

export interface Import {
  readonly specifier: string;
  readonly line: number;
}

export interface ModuleUse {
  readonly imports: readonly Import[];
  /** Modules that the file declares or mocks, which need not exist. They may hold a `*`. */
  readonly virtual: readonly string[];
}

/** Calls that show that a load is allowed, or meant, to fail. */
const EXPECTS_FAILURE = ["catch", "expect", "throws", "throwsAsync", "rejects"];

export function moduleUseOf(path: string, text: string): ModuleUse {
  const imports: Import[] = [];
  const virtual: string[] = [];
  const file = parseScript(path, text);
  if (!file) return { imports, virtual };
  walk(file.program, (node, ancestors) => {
    const specifier = literalText(sourceOf(node));
    if (specifier && !ancestors.some(toleratesFailure)) imports.push({ specifier, line: lineOf(node) });
    const declared = literalText(virtualNameOf(node));
    if (declared) virtual.push(declared);
    return undefined;
  });
  return { imports, virtual };
}

function sourceOf(node: Node): Node | null | undefined {
  switch (node.type) {
    case "ImportDeclaration":
    case "ImportExpression":
    case "ExportAllDeclaration":
    case "ExportNamedDeclaration":
      return node.source;
    case "TSExternalModuleReference":
      return node.expression;
    case "TSImportType":
      return node.argument;
    case "CallExpression":
      return node.callee.type === "Identifier" && node.callee.name === "require"
        ? node.arguments[0]
        : undefined;
    default:
      return undefined;
  }
}

function virtualNameOf(node: Node): Node | undefined {
  if (node.type === "TSModuleDeclaration") return node.id;
  if (node.type !== "CallExpression" || node.arguments.length < 2) return undefined;
  return /^(jest|vi)\.(mock|doMock)$/.test(chainOf(node).join(".")) ? node.arguments[0] : undefined;
}

function toleratesFailure(node: Node): boolean {
  if (node.type === "TryStatement") return Boolean(node.handler);
  return node.type === "CallExpression" && EXPECTS_FAILURE.includes(chainOf(node).at(-1) ?? "");
}

/** `@scope/name/deep` gives `@scope/name`. Undefined for what npm would not accept as a name. */
export function packageOf(specifier: string): string | undefined {
  return /^(@[a-z\d][\w.-]*\/[\w.-]+|[a-z\d][\w.-]*)(?=$|[/?])/.exec(specifier)?.[0];
}

export function isRelative(specifier: string): boolean {
  return /^\.\.?(\/|$)/.test(specifier);
}

/** Matches a pattern with at most one `*`, and returns what the star stands for. */
export function starOf(pattern: string, specifier: string): string | undefined {
  const [head = "", tail] = pattern.split("*");
  if (tail === undefined) return pattern === specifier ? "" : undefined;
  const fits = specifier.startsWith(head) && specifier.slice(head.length).endsWith(tail);
  return fits ? specifier.slice(head.length, specifier.length - tail.length) : undefined;
}
