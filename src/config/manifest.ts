import type { Scripts } from "./scripts.ts";

export type Table = Readonly<Record<string, unknown>>;

const DEPENDENCY_FIELDS = ["peerDependencies", "optionalDependencies", "dependencies", "devDependencies"];

/** The table under these keys of parsed JSON, YAML or TOML. Empty if there is none. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return {};
  const table: Table = { ...value };
  const [key, ...rest] = keys;
  return key === undefined ? table : tableAt(table[key], ...rest);
}

export function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

/** For files whose faults are some other tool's to report. */
export function parseOrEmpty(parse: (text: string) => unknown, text: string | undefined): Table {
  try {
    return tableAt(parse(text?.replace(/^\uFEFF/, "") ?? ""));
  } catch {
    return {};
  }
}

export function scriptsOf(manifest: Table): Scripts {
  return new Map(textEntries(manifest.scripts));
}

/** Each package of a package.json, of any kind, with its version or source. */
export function dependenciesOf(manifest: Table): Map<string, string> {
  return new Map(DEPENDENCY_FIELDS.flatMap((field) => textEntries(manifest[field])));
}

function textEntries(value: unknown): [string, string][] {
  return Object.entries(tableAt(value)).flatMap(([key, text]) =>
    typeof text === "string" ? [[key, text]] : [],
  );
}
