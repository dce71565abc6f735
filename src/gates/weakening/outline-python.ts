import { emptyOutline, EXPECTED_NAME, type Outline, type TestCase } from "./outline.ts";
import { itemsOf, nesting, shapeOf, type Token } from "./tokens.ts";

interface Statement {
  readonly tokens: Token[];
  readonly line: number;
  readonly indent: number;
}

const DEFINITION = /^(?:async )?(def|class) (\w+)/;
const ASSERTION = /^assert\b|\bassert\w+ \(|\bpytest \. (raises|warns|fail) \(/;
const SKIP =
  /\b(?:mark|pytest|unittest) \. (skip\w*|xfail|importorskip|expectedFailure)\b|^@ (skip\w*|expectedFailure)\b|\b(skipTest|SkipTest)\b|\b(__test__) = False/;

export function outlinePython(code: readonly Token[], source: string): Outline {
  const outline = emptyOutline();
  const statements = statementsOf(code, source);
  let current: (TestCase & { readonly indent: number }) | undefined;
  let returned = false;

  for (const [index, { tokens, line, indent }] of statements.entries()) {
    const shape = shapeOf(tokens);
    if (current && indent <= current.indent) [current, returned] = [undefined, false];
    if (!current && /^(async )?def test/.test(shape)) {
      current = { ...definitionAt(statements, index), line, indent };
      outline.tests.push(current);
    }
    const how = SKIP.exec(shape)?.slice(1).join("");
    if (how) {
      const subject = shape.startsWith("@") ? definitionAt(statements, index) : current;
      const onlyIfExisting = /(skipif|skipUnless|importorskip) \( (?!True |False )/i.test(shape);
      outline.skips.push({ how, line, onlyIfExisting, ...(subject && { subject }) });
    }
    if (returned) continue;
    if (ASSERTION.test(shape) && !DEFINITION.test(shape)) outline.assertions.push(tokens);
    else if (tokens[1]?.text === "=" && EXPECTED_NAME.test(shape)) outline.assertions.push(tokens.slice(2));
    else if (/^@ [\w .]*parametrize \(/.test(shape)) outline.assertions.push(...rowsOf(tokens));
    returned =
      shape === "return" && current?.body[0] !== undefined && indent === indentOf(current.body[0], source);
  }
  return outline;
}

/** The function or class that starts at `index`, after any decorators. */
function definitionAt(statements: readonly Statement[], index: number): Pick<TestCase, "name" | "body"> {
  const [header, ...rest] = statements.slice(
    statements.findIndex(({ tokens }, at) => at >= index && tokens[0]?.text !== "@"),
  );
  const end = rest.findIndex(({ indent }) => indent <= (header?.indent ?? 0));
  return {
    name: DEFINITION.exec(shapeOf(header?.tokens ?? []))?.[2] ?? "",
    body: (end < 0 ? rest : rest.slice(0, end)).flatMap(({ tokens }) => tokens),
  };
}

function rowsOf(decorator: readonly Token[]): Token[][] {
  const [, table = []] = itemsOf(
    decorator,
    decorator.findIndex(({ text }) => text === "("),
  );
  return table[0] && nesting(table[0]) > 0 ? itemsOf(table, 0) : [];
}

function statementsOf(code: readonly Token[], source: string): Statement[] {
  const statements: Statement[] = [];
  let depth = 0;
  for (const [index, token] of code.entries()) {
    const previous = code[index - 1];
    const continues =
      previous &&
      (depth > 0 || previous.text === "\\" || !source.slice(previous.end, token.start).includes("\n"));
    if (continues) statements.at(-1)?.tokens.push(token);
    else statements.push({ tokens: [token], line: token.line, indent: indentOf(token, source) });
    depth = Math.max(0, depth + nesting(token));
  }
  return statements;
}

function indentOf({ start }: Token, source: string): number {
  return start - source.lastIndexOf("\n", start) - 1;
}
