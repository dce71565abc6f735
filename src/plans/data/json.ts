import { printParseErrorCode, visit } from "jsonc-parser";
import { type Place, quoted, refusal } from "../draft.ts";
import type { Source } from "../source.ts";
import { type Entry, mapping, type Value } from "./value.ts";

const MAX_DEPTH = 100;

/** Takes comments and trailing commas, as editors do. */
export function parseJson({ file, text }: Source): Value {
  const placeOf = (lineIndex: number): Place => ({ file, line: lineIndex + 1 });
  const document = { at: placeOf(0), key: "", entries: new Array<Entry>() };
  const parents: (typeof document)[] = [];
  let current = document;

  function open(_offset: number, _length: number, line: number): void {
    if (parents.push(current) > MAX_DEPTH) {
      throw refusal(placeOf(line), `a plan nests at most ${MAX_DEPTH} levels deep. Flatten it.`);
    }
    current = { at: placeOf(line), key: "", entries: [] };
  }

  function close(value: Value): void {
    current = parents.pop() ?? document;
    current.entries.push([current.key, value]);
  }

  visit(
    text,
    {
      onObjectBegin: open,
      onArrayBegin: open,
      onObjectProperty: (key) => void (current.key = key),
      onObjectEnd: () => close(mapping(current.entries, current.at)),
      onArrayEnd: () =>
        close({ kind: "list", at: current.at, items: current.entries.map(([, value]) => value) }),
      onLiteralValue(value: unknown, offset, length, line) {
        const written = typeof value === "string" ? value : text.slice(offset, offset + length);
        const scalar = { kind: "scalar", at: placeOf(line), text: value === null ? "" : written } as const;
        current.entries.push([current.key, scalar]);
      },
      onError(code, offset, length, line) {
        const reason = printParseErrorCode(code)
          .replace(/\B[A-Z](?=[a-z])/g, " $&")
          .toLowerCase();
        const found = length > 0 ? quoted(text.slice(offset, offset + length)) : "the end";
        throw refusal(placeOf(line), `this is not valid JSON: ${reason} at ${found}.`);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return document.entries[0]?.[1] ?? { kind: "list", at: document.at, items: [] };
}
