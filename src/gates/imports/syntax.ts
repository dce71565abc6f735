import { parse, type ParserPlugin } from "@babel/parser";
import type { File, Node } from "@babel/types";

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
/** Folders whose code is data: it is not compiled or run as part of the project. */
export const SAMPLE_FOLDER = /(^|\/)(_*(test)?fixtures?_*|testdata|templates?|node_modules)\//;

/** A larger file is generated, and parsing it would hold up the worker. */
export const MAX_SOURCE_LENGTH = 1_000_000;

/** Undefined for a file that cannot be parsed. That is for the project's own gates to report. */
export function parseScript(path: string, text: string, tokens = false): File | undefined {
  if (text.length > MAX_SOURCE_LENGTH) return undefined;
  const language: ParserPlugin[] = /\.[cm]?ts$/.test(path)
    ? ["typescript"]
    : [path.endsWith(".tsx") ? "typescript" : "flow", "jsx"];
  try {
    return parse(text, {
      sourceType: "unambiguous",
      errorRecovery: true,
      attachComment: false,
      createImportExpressions: true,
      allowAwaitOutsideFunction: true,
      tokens,
      plugins: [...language, "decorators-legacy", "decoratorAutoAccessors", "deprecatedImportAssert"],
    });
  } catch {
    return undefined;
  }
}

/** Visits nodes in source order, with their ancestors from the root down. "skip" leaves out the children. */
export function walk(
  root: Node,
  visit: (node: Node, ancestors: readonly Node[]) => "skip" | undefined,
): void {
  const ancestors: Node[] = [];
  const enter = (node: Node) => {
    if (visit(node, ancestors) === "skip") return;
    ancestors.push(node);
    for (const child of Object.values(node).flat()) if (isNode(child)) enter(child);
    ancestors.pop();
  };
  enter(root);
}

export function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && "type" in value;
}

export function literalText(node: Node | null | undefined): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  const isPlain = node?.type === "TemplateLiteral" && node.expressions.length === 0;
  return isPlain ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

/** The names along a chain of members and calls: `expect(a).not.toBe(b)` gives expect, not, toBe. */
export function chainOf(node: Node): string[] {
  switch (node.type) {
    case "Identifier":
      return [node.name];
    case "ThisExpression":
      return ["this"];
    case "CallExpression":
    case "OptionalCallExpression":
      return chainOf(node.callee);
    case "TaggedTemplateExpression":
      return chainOf(node.tag);
    case "MemberExpression":
    case "OptionalMemberExpression":
      return [...chainOf(node.object), literalText(node.property) ?? chainOf(node.property).join(".")];
    default:
      return [""];
  }
}

export function lineOf(node: Pick<Node, "loc">): number {
  return node.loc?.start.line ?? 1;
}
