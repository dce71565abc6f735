import { type Evidence, excerpt, unmatched } from "./evidence.ts";
import { attributesOf } from "./outline-rust.ts";
import { holdsTests, type Source, type SourceChange } from "./source.ts";

/** Each matches a directive at the start of a comment, with its rules but without its explanation. */
const DIRECTIVES = [
  /^(?:es|ox|style)lint-disable(?:-next-line|-line)?(?=\s|$)(?:(?! --)[^])*/,
  /^eslint\s+[\w@/"'-]+\s*:[^]*/,
  /^@ts-(?:ignore|nocheck|expect-error)/,
  /^(?:biome-ignore(?:-all|-start)?|deno-lint-ignore(?:-file)?)\b[^:]*/,
  /^(?:(?:prettier|oxfmt|dprint)-ignore|tslint:disable)\S*/,
  /^(?:istanbul|c8|v8|node:coverage)\s+(?:ignore|disable)(?:\s+[a-z]+)?(?:\s+\d+)?/,
  /^(?:(?:ruff|flake8):\s*)?noqa\b(?::\s*[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*)?/i,
  /^(?:type|pyright|ty):\s*ignore\b(?:\[.*?\])?/,
  /^(?:mypy:\s*(?:ignore-errors|disable|allow).*|pylint:\s*(?:disable|skip-file).*|fmt:\s*(?:off|skip)|nosec\b)/,
  /^pragma[:\s]?\s*no\s*(?:cover|branch)/i,
  /^(?:nolint\b(?::[\w,-]+)?|lint:(?:file-)?ignore\s+\S+)/,
];
const RUST_ATTRIBUTE =
  /^(?:cfg_attr .* )?(?:(?:allow|expect) \(|rustfmt : : skip|coverage \( off|cfg \( not \( tarpaulin)/;

/** Directives that silence a linter, a type checker or coverage, beyond those that the base has. */
export function addedSuppressions(changes: readonly SourceChange[]): Evidence[] {
  const side = (name: keyof SourceChange) =>
    changes.flatMap((change) => {
      const lines = change[name].text.split("\n");
      const found = suppressionsIn(change[name]).filter(
        ({ directive, line }) => name === "before" || !isTypeTest(change, directive, lines[line]),
      );
      return found.map(({ directive, line }) => ({
        file: change.after.path,
        line,
        directive,
        key: keyOf(directive),
        context: lines
          .slice(line - 1, line + 1)
          .join("")
          .replaceAll(/\s/g, ""),
      }));
    });
  return unmatched(
    side("after"),
    side("before"),
    ({ key, context }) => `${key}\0${context}`,
    ({ key, file }) => `${key}\0${file}`,
    ({ key }) => key,
  ).map(({ file, line, directive, key }) => ({
    kind: "suppression",
    file,
    line,
    identity: key,
    message: `"${excerpt(directive)}" silences a check instead of meeting it.`,
  }));
}

/** Over a new line of a test, `@ts-expect-error` asserts that the types refuse it. Over an old one it hides a break. */
function isTypeTest({ before, after }: SourceChange, directive: string, nextLine = ""): boolean {
  return directive === "@ts-expect-error" && holdsTests(after.path) && !before.text.includes(nextLine.trim());
}

function suppressionsIn({ path, code, comments }: Source): { directive: string; line: number }[] {
  if (path.endsWith(".rs")) {
    return attributesOf(code)
      .filter(({ shape }) => RUST_ATTRIBUTE.test(shape))
      .map(({ shape, line, index }) => ({
        directive: `#${code[index + 1]?.text === "!" ? "!" : ""}[${shape.replace(/ , reason = ""/, "").replaceAll(" ", "")}]`,
        line,
      }));
  }
  return comments.flatMap(({ text, line }) =>
    partsOf(text).flatMap((part) => {
      const directive = DIRECTIVES.map((pattern) => pattern.exec(part)?.[0]).find(Boolean);
      return directive ? [{ directive: directive.trim(), line }] : [];
    }),
  );
}

/** Python stacks directives in one comment, and TypeScript reads the last line of a block. */
function partsOf(comment: string): string[] {
  const content = comment.replace(/(\*\/|-->)$/, "").trim();
  const lines = content.split("\n");
  const parts = comment.startsWith("#") ? content.split("#") : [content, ...lines.slice(1).slice(-1)];
  return parts.map((part) => part.replace(/^(<!--|[\s/*!])+/, ""));
}

/** Forms that silence the same thing on one line share a key. */
function keyOf(directive: string): string {
  return directive.replace("-next-line", "-line").replace("expect-error", "ignore").replaceAll(/\s/g, "");
}
