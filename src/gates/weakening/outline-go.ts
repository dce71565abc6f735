import { emptyOutline, EXPECTED_NAME, type Outline } from "./outline.ts";
import { groupEnd, indexFrom, itemsOf, nesting, shapeOf, type Token } from "./tokens.ts";

const FAILS = /\b(t|b|tb) \. (Error|Fatal|Fail)\w* \(/;

export function outlineGo(code: readonly Token[], comments: readonly Token[]): Outline {
  const outline = emptyOutline();
  for (const { text, line } of comments) {
    if (/^\/\/(go:build| \+build) /.test(text))
      outline.skips.push({ how: text.trim(), line, onlyIfExisting: true });
  }
  for (const [index, { kind, text, line }] of code.entries()) {
    if (kind !== "code") continue;
    const ahead = shapeOf(code.slice(index, index + 4));
    if (/^func (Test|Example|Fuzz)\w* \(/.test(ahead)) {
      const open = indexFrom(code, index, "{");
      const name = code[index + 1]?.text ?? "";
      const test = { name, line, body: code.slice(open, groupEnd(code, open)) };
      if (name !== "TestMain") outline.tests.push(test);
      else if (hidesFailures(shapeOf(test.body))) outline.skips.push({ how: "TestMain", line });
    } else if (/^(t|b|tb) \. Skip\w* \(/.test(ahead)) {
      const subject = outline.tests.at(-1);
      const previous = code[index - 1];
      const isConditional = previous?.text === "{" && previous !== subject?.body[0];
      outline.skips.push({ how: "Skip", line, onlyIfExisting: isConditional, ...(subject && { subject }) });
    } else if (text === "if") {
      const open = blockStart(code, index);
      if (FAILS.test(shapeOf(code.slice(open, groupEnd(code, open)))))
        outline.assertions.push(code.slice(index, open));
    } else if (/^((assert|require) \. \w+|assert\w+) \(/.test(ahead) && code[index - 1]?.text !== "func") {
      outline.assertions.push(code.slice(index, groupEnd(code, indexFrom(code, index, "("))));
    } else if (EXPECTED_NAME.test(text) && /^\w+ : =/.test(ahead)) {
      outline.assertions.push(code.slice(index + 3, lineEnd(code, index)));
    } else if (text === "{" && /^[{,:]$/.test(code[index - 1]?.text ?? "")) {
      outline.assertions.push(...expectedInRow(code, index));
    }
  }
  return outline;
}

/** TestMain decides whether any test runs at all, and whether a failure counts. */
function hidesFailures(testMain: string): boolean {
  return !testMain.includes(". Run (") || testMain.includes(". Exit ( 0 )");
}

/** A row of a table test: its `want` fields or, if it names no field, all of it. */
function expectedInRow(code: readonly Token[], open: number): Token[][] {
  const fields = itemsOf(code, open);
  if (fields.some(([first]) => first?.text === "{")) return [];
  if (fields.every((field) => field[1]?.text !== ":")) return [code.slice(open, groupEnd(code, open))];
  return fields.filter((field) => EXPECTED_NAME.test(field[0]?.text ?? ""));
}

/** The brace that opens an `if` block, past any composite literal inside brackets. */
function blockStart(code: readonly Token[], start: number): number {
  const next = indexFrom(code, start, "{", "(", "[");
  return next >= code.length || code[next]?.text === "{" ? next : blockStart(code, groupEnd(code, next));
}

function lineEnd(code: readonly Token[], start: number): number {
  let index = start;
  for (
    let token = code[index];
    token && token.line === code[Math.max(start, index - 1)]?.line;
    token = code[index]
  ) {
    index = nesting(token) > 0 ? groupEnd(code, index) : index + 1;
  }
  return index;
}
