import { type Place, quoted, refusal } from "../draft.ts";
import { bareWord } from "../vocabulary.ts";

/** YAML, JSON or a table row. Scalars stay text, so that the id `1.10` is not read as `1.1`. */
export type Value = Scalar | List | Mapping;

interface Scalar {
  readonly kind: "scalar";
  readonly at: Place;
  /** Empty for null. */
  readonly text: string;
}

interface List {
  readonly kind: "list";
  readonly at: Place;
  readonly items: readonly Value[];
}

export interface Mapping {
  readonly kind: "mapping";
  readonly at: Place;
  readonly entries: readonly Entry[];
}

export type Entry = readonly [key: string, value: Value];

export function mapping(entries: readonly Entry[], at: Place): Mapping {
  const keys = new Set<string>();
  for (const [key, value] of entries) {
    if (keys.has(key)) throw refusal(value.at, `${quoted(key)} is given twice. Keep one.`);
    keys.add(key);
  }
  return { kind: "mapping", at, entries };
}

/** The value under a key, however it is cased or joined. `key` is a bare lower-case word. */
export function valueAt(value: Value, key: string): Value | undefined {
  if (value.kind !== "mapping") return undefined;
  return value.entries.find(([written]) => bareWord(written) === key)?.[1];
}

export function without(value: Mapping, keys: readonly string[]): Mapping {
  return { ...value, entries: value.entries.filter(([key]) => !keys.includes(bareWord(key))) };
}

export function textOf(value: Value | undefined, what: string): string {
  if (!value) return "";
  if (value.kind === "scalar") return value.text.trim();
  throw refusal(value.at, `${what} must be text, not a ${value.kind}. Put it in quotes.`);
}

export function mappingOf(value: Value, example: string): Mapping {
  if (value.kind === "mapping") return value;
  throw refusal(value.at, `expected an entry such as ${example}, but found a ${value.kind}.`);
}

/** A single value stands for a list of one, and null for an empty list. */
export function itemsOf(value: Value | undefined): readonly Value[] {
  if (!value || (value.kind === "scalar" && value.text === "")) return [];
  return value.kind === "list" ? value.items : [value];
}

/** Any value as Markdown, for a description. */
export function asMarkdown(value: Value): string {
  if (value.kind === "scalar") return value.text.trim();
  if (value.kind === "mapping") return value.entries.map(labelled).filter(Boolean).join("\n");
  return value.items.map((item) => `- ${asMarkdown(item).replaceAll("\n", "\n  ")}`).join("\n");
}

export function labelled([key, value]: Entry): string {
  const text = asMarkdown(value);
  if (text === "") return "";
  return `${key}:${value.kind === "scalar" && !text.includes("\n") ? " " : "\n"}${text}`;
}
