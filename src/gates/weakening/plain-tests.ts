import { isDeepStrictEqual } from "node:util";
import type { Node } from "@babel/types";
import { moduleUseOf } from "../imports/specifiers.ts";
import { chainOf, isNode, parseScript, SCRIPT_FILE, walk } from "../imports/syntax.ts";
import { holdsTests } from "./source.ts";

const LAYOUT = new Set(["start", "end", "loc", "extra"]);
/** What takes entries out of a table of cases, or out of a list of failures. */
const EMPTIES = /^\w+\.(splice|pop|shift|clear|delete)$/;

/** Whether a script that a gate runs is a test that needs no runner, as in `node test.js`. */
export function isPlainTest(path: string, text: string): boolean {
  if (!SCRIPT_FILE.test(path)) return false;
  if (holdsTests(path)) return true;
  // A build script may assert too.
  if (!/test|spec|check|verify/i.test(path)) return false;
  return moduleUseOf(path, text).imports.some(({ specifier }) => /^(node:)?assert\b/.test(specifier));
}

/**
 * A plain test may check its results in any way, so no line of it can be told from an assertion.
 * A change is harmless if it keeps all of the old code, and adds only what cannot undo that code.
 */
export function onlyAddsCases(path: string, oldText: string, newText: string): boolean {
  const [before, after] = [oldText, newText].map((text) => parseScript(path, text)?.program);
  if (!before || !after) return false;
  const oldNames = new Set<string>();
  walk(before, (node) => {
    if (node.type === "Identifier") oldNames.add(node.name);
    return undefined;
  });

  const keeps = (old: unknown, now: unknown, parent: Node): boolean => {
    if (Array.isArray(old) && Array.isArray(now)) {
      let kept = 0;
      for (const item of now) {
        if (kept < old.length && keeps(old[kept], item, parent)) kept++;
        else if (!isNode(item) || !isCase(item, parent) || interferes(item, oldNames)) return false;
      }
      return kept === old.length;
    }
    if (!isNode(old) || !isNode(now)) return isDeepStrictEqual(old, now);
    // An array that is passed to a call is an input or an expected value, not a table of cases.
    const holder = parent.type === "CallExpression" && old.type === "ArrayExpression" ? parent : old;
    return Object.keys({ ...old, ...now }).every(
      (key) => LAYOUT.has(key) || keeps(Reflect.get(old, key), Reflect.get(now, key), holder),
    );
  };
  return keeps(before, after, before);
}

/** A statement, a row of a table, or one more imported name. */
function isCase({ type }: Node, holder: Node): boolean {
  if (holder.type === "ArrayExpression") return type === "ArrayExpression" || type === "ObjectExpression";
  return ["Program", "BlockStatement", "ImportDeclaration", "ObjectPattern"].includes(holder.type);
}

/** Whether new code could cut the old checks short, replace them, or clear their failures. */
function interferes(added: Node, oldNames: ReadonlySet<string>): boolean {
  const isOld = (node?: Node | null) => Boolean(node && oldNames.has(chainOf(node)[0] ?? ""));
  const isFailureCode = (node?: Node) => node?.type === "NumericLiteral" && node.value === 1;
  let found = false;
  walk(added, (node, ancestors) => {
    if (/^(Return|Break|Continue)Statement$/.test(node.type)) {
      found ||= !ancestors.some(({ type }) => /Function|Method/.test(type));
    } else if (node.type === "CallExpression") {
      const called = chainOf(node).join(".");
      found ||= /^process\.(exit|on|once)$/.test(called) && !isFailureCode(node.arguments[0]);
      found ||= isOld(node) && EMPTIES.test(called);
    } else if (node.type === "AssignmentExpression") {
      const isShared = isOld(node.left) || chainOf(node.left)[0] === "process";
      found ||= isShared && !isFailureCode(node.right);
    } else if (node.type === "FunctionDeclaration") {
      found ||= isOld(node.id);
    } else if (node.type === "VariableDeclarator") {
      // Deeper down, the name is the new code's own.
      found ||= ancestors.length === 1 && isOld(node.id);
    }
    return undefined;
  });
  return found;
}
