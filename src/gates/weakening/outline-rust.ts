import { emptyOutline, EXPECTED_NAME, type Outline } from "./outline.ts";
import { groupEnd, indexFrom, shapeOf, type Token } from "./tokens.ts";

export interface Attribute {
  /** Its content, as `shapeOf` gives it. */
  readonly shape: string;
  readonly line: number;
  readonly index: number;
  readonly end: number;
}

export function attributesOf(code: readonly Token[]): Attribute[] {
  return code.flatMap(({ text, kind, line }, index) => {
    const open = index + (code[index + 1]?.text === "!" ? 2 : 1);
    if (kind !== "code" || text !== "#" || code[open]?.text !== "[") return [];
    const end = groupEnd(code, open);
    return [{ shape: shapeOf(code.slice(open + 1, end - 1)), line, index, end }];
  });
}

/** Rust keeps tests beside the code, whose own assertions are none of our business. */
export function outlineRust(code: readonly Token[], isTestFile: boolean): Outline {
  const outline = emptyOutline();
  const attributes = attributesOf(code);
  const regions: (readonly Token[])[] = isTestFile ? [code] : [];

  for (const stack of stacksOf(attributes)) {
    const item = itemAt(code, stack.at(-1)?.end ?? 0);
    const isTest = stack.some(({ shape }) => /^(\w+ : : )?(test|rstest|test_case)\b/.test(shape));
    const holdsTests =
      stack.some(({ shape }) => shape === "cfg ( test )") || shapeOf(item.body).includes("# [ test ]");
    if (!isTest && !holdsTests) continue;
    regions.push(item.body);
    if (isTest) outline.tests.push(item);
    for (const { shape, line, index, end } of stack) {
      if (/^(case|test_case) \(/.test(shape)) outline.assertions.push(code.slice(index, end));
      if (/^ignore\b|^cfg_attr .* ignore\b/.test(shape))
        outline.skips.push({ how: "ignore", line, subject: item });
      else if (/^(should_panic|cfg \()/.test(shape) && shape !== "cfg ( test )") {
        outline.skips.push({ how: shape.replaceAll(" ", ""), line, subject: item, onlyIfExisting: true });
      }
    }
  }

  const inTests = new Set(regions.flat());
  for (const [index, token] of code.entries()) {
    if (token.kind !== "code" || !inTests.has(token)) continue;
    const next = code[index + 1]?.text;
    const isCall =
      token.text.startsWith("assert") && code[index - 1]?.text !== "fn" && (next === "!" || next === "(");
    if (isCall) outline.assertions.push(code.slice(index, groupEnd(code, index + (next === "!" ? 2 : 1))));
    else if (code[index - 1]?.text === "let" && EXPECTED_NAME.test(token.text)) {
      outline.assertions.push(code.slice(index + 2, indexFrom(code, index, ";")));
    }
  }
  return outline;
}

/** Attributes that follow each other belong to one item. */
function stacksOf(attributes: readonly Attribute[]): Attribute[][] {
  const stacks: Attribute[][] = [];
  for (const attribute of attributes) {
    const stack = stacks.at(-1);
    if (stack?.at(-1)?.end === attribute.index) stack.push(attribute);
    else stacks.push([attribute]);
  }
  return stacks;
}

function itemAt(code: readonly Token[], start: number) {
  const open = indexFrom(code, start, "{", ";", "}");
  return {
    name: /\b(?:fn|mod) (\w+)/.exec(shapeOf(code.slice(start, open)))?.[1] ?? "",
    line: code[start]?.line ?? 1,
    body: code.slice(open, groupEnd(code, open)),
  };
}
