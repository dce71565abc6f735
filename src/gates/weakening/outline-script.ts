import type { CallExpression, File, Node } from "@babel/types";
import { chainOf, lineOf, literalText, walk } from "../imports/syntax.ts";
import { emptyOutline, EXPECTED_NAME, type Outline } from "./outline.ts";
import { shapeOf, type Token, wordsOf } from "./tokens.ts";

const TEST = /^([xf]?it|x?test|x?specify)$/;
const SUITE = /^([xf]?describe|x?context|suite)$/;
const CONTEXT = /^(t|ctx|context|this|testInfo)$/;
const MODIFIER = /^(skip|only|todo|skipIf|runIf|todoIf|if|fails|failing|fixme)$/;
const HOOK = /^(before|after|extend|use|step|configure|macro)/;
const ASSERTER = /^(expect|assert)($|[A-Z])/;
/** The members of AVA's, tape's and node:test's `t` that assert nothing. */
const PLUMBING =
  /^(test|log|teardown|timeout|diagnostic|mock|context|plan|end|after|before|skip|todo|comment|signal|name|title)/;

/** The outline of a JavaScript or TypeScript test file. */
export function outlineScript(file: File, code: readonly Token[]): Outline {
  const tokens = withoutCasts(file, code);
  const outline = emptyOutline();
  const imported = importedAsserters(file);
  const tokensOf = (first: Node, last = first) =>
    tokens.slice(indexAt(tokens, first.start ?? 0), indexAt(tokens, last.end ?? 0));

  walk(file.program, (node, ancestors) => {
    const expected = expectationsOf(node, imported);
    if (expected.length > 0 && ancestors.every((outer, depth) => runs(outer, ancestors[depth + 1] ?? node))) {
      outline.assertions.push(...expected.map(([first, last]) => tokensOf(first, last)));
    }
    if (node.type === "CallExpression" && !isCallee(node, ancestors.at(-1)))
      noteCall(node, outline, tokensOf);
    return expected[0]?.[0] === node ? "skip" : undefined;
  });
  return outline;
}

/** `as` and `!` do nothing at run time, so adding one changes no assertion. */
function withoutCasts(file: File, code: readonly Token[]): Token[] {
  const casts = new Set<Token>();
  walk(file.program, (node) => {
    if (node.type !== "TSAsExpression" && node.type !== "TSNonNullExpression") return undefined;
    const cast = code.slice(indexAt(code, node.expression.end ?? 0), indexAt(code, node.end ?? 0));
    for (const token of cast) casts.add(token);
    return undefined;
  });
  return code.filter((token) => !casts.has(token));
}

function noteCall(call: CallExpression, outline: Outline, tokensOf: (node: Node) => Token[]): void {
  const [root = "", ...members] = chainOf(call);
  const line = lineOf(call);
  const [title] = call.arguments;
  const callback = call.arguments.findLast((argument) => argument.type.endsWith("FunctionExpression"));
  const isTest = TEST.test(root) || (root === "t" && members[0] === "test");
  if (!isTest && !SUITE.test(root)) {
    if (CONTEXT.test(root) && /^(skip|todo)$/.test(members.join())) outline.skips.push({ how: "skip", line });
    return;
  }
  // A title alone is a note of a test to write, and hides none.
  if (call.arguments.length < 2 && members.includes("todo")) return;

  const name = title ? (literalText(title) ?? wordsOf(tokensOf(title)).join("")) : "";
  const subject = { name, line, body: tokensOf(callback ?? call) };
  const modifiers = [
    ...(/^[xf]/.test(root) ? [root.startsWith("x") ? "skip" : "only"] : []),
    ...[...members, ...call.arguments.flatMap(enabledOptions)].filter((member) => MODIFIER.test(member)),
  ];
  const isConditional = /\b(skipIf|runIf|if) \( (?!true |false )/.test(shapeOf(tokensOf(call.callee)));
  outline.skips.push(
    ...modifiers.map((how) => ({ how, line, subject, onlyIfExisting: isConditional && /if$/i.test(how) })),
  );
  if (
    isTest &&
    call.arguments.length > 1 &&
    !members.some((member) => HOOK.test(member) || member === "describe")
  ) {
    outline.tests.push(subject);
  }
}

function enabledOptions(argument: Node): string[] {
  if (argument.type !== "ObjectExpression") return [];
  return argument.properties.flatMap((property) =>
    property.type === "ObjectProperty" && !isFalse(property.value)
      ? (literalText(property.key) ?? chainOf(property.key))
      : [],
  );
}

/** The stretches of code, as first and last node, in which a node states what is expected. */
function expectationsOf(node: Node, imported: ReadonlySet<string>): [Node, Node?][] {
  if (node.type === "VariableDeclarator") {
    return node.init && EXPECTED_NAME.test(chainOf(node.id).join()) ? [[node.init]] : [];
  }
  if (node.type !== "CallExpression" && node.type !== "MemberExpression") return [];
  const chain = chainOf(node);
  const [root = "", member = ""] = chain;
  const isAssertion =
    ((ASSERTER.test(root) || imported.has(root)) && (node.type === "CallExpression" || root === "expect")) ||
    (root === "t" && node.type === "CallExpression" && member !== "" && !PLUMBING.test(member)) ||
    chain.includes("should");
  if (isAssertion) return [[node]];
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return [];

  const method = chain.at(-1);
  if (method === "expect") return [[node.callee.property, node]];
  const [table] = node.arguments;
  const rows = table?.type === "TSAsExpression" ? table.expression : table;
  if ((method !== "each" && method !== "for") || rows?.type !== "ArrayExpression") return [];
  return rows.elements.flatMap((row) => (row ? [[row]] : []));
}

/** False where `child` can never run, or its failure would be swallowed. */
function runs(parent: Node, child: Node): boolean {
  switch (parent.type) {
    case "IfStatement":
      return child !== parent.consequent || !isFalse(parent.test);
    case "LogicalExpression":
      return parent.operator !== "&&" || !isFalse(parent.left);
    case "TryStatement":
      return child !== parent.block || !parent.handler || parent.handler.body.body.length > 0;
    case "Program":
    case "BlockStatement": {
      const exit = parent.body.find(isExit);
      return !exit || child.type === "FunctionDeclaration" || (child.start ?? 0) <= (exit.start ?? 0);
    }
    default:
      return true;
  }
}

function isExit(statement: Node): boolean {
  if (statement.type !== "ExpressionStatement") return statement.type === "ReturnStatement";
  return chainOf(statement.expression).join(".") === "process.exit";
}

function isFalse(node: Node): boolean {
  return (node.type === "BooleanLiteral" || node.type === "NumericLiteral") && !node.value;
}

function isCallee(node: Node, parent: Node | undefined): boolean {
  return parent?.type === "MemberExpression" || (parent?.type === "CallExpression" && parent.callee === node);
}

/** Such as `strictEqual`, when it comes from an assertion module. */
function importedAsserters(file: File): Set<string> {
  const isAssertModule = (source?: Node) => /(^|[:/])assert(\/strict)?$/.test(literalText(source) ?? "");
  const bindings = file.program.body.flatMap((statement): Node[] => {
    if (statement.type === "ImportDeclaration") {
      return isAssertModule(statement.source) ? statement.specifiers.map(({ local }) => local) : [];
    }
    if (statement.type !== "VariableDeclaration") return [];
    return statement.declarations.flatMap(({ id, init }): Node | Node[] => {
      if (init?.type !== "CallExpression" || !isAssertModule(init.arguments[0])) return [];
      return id.type === "ObjectPattern"
        ? id.properties.flatMap((each) => ("value" in each ? each.value : []))
        : id;
    });
  });
  return new Set(bindings.flatMap(chainOf).filter(Boolean));
}

/** The index of the first token at or after an offset. */
function indexAt(tokens: readonly Token[], offset: number): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((tokens[middle]?.start ?? 0) < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
