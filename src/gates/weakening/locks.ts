import { posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parseOrEmpty, stringsIn, tableAt } from "../../config/manifest.ts";

/** One package as a lock file pins it. */
export interface Pin {
  /** Its place in the file, which stays while the package does. */
  readonly slot: string;
  readonly name: string;
  readonly version: string;
  /** Its checksum or, for want of one, where it comes from. */
  readonly content: string;
}

type Reader = (text: string) => Pin[];

const READERS = new Map<string, Reader>([
  ["package-lock.json", npmPins],
  ["npm-shrinkwrap.json", npmPins],
  ["pnpm-lock.yaml", pnpmPins],
  ["yarn.lock", yarnPins],
  ["bun.lock", bunPins],
  ["uv.lock", pythonPins],
  ["poetry.lock", pythonPins],
]);

export function lockReader(path: string): Reader | undefined {
  return READERS.get(posix.basename(path));
}

function npmPins(text: string): Pin[] {
  return Object.entries(tableAt(parseOrEmpty(JSON.parse, text).packages)).flatMap(([slot, entry]) => {
    const { name: alias, version, integrity, resolved } = tableAt(entry);
    const name = slot.split("node_modules/").slice(1).at(-1);
    const content = stringsIn([integrity, resolved])[0] ?? "";
    return name ? [{ slot, name, version: stringsIn([alias, version]).join("@"), content }] : [];
  });
}

function bunPins(text: string): Pin[] {
  return Object.entries(tableAt(parseOrEmpty(parseJsonc, text).packages)).map(([slot, entry]) => {
    const [version = "", ...rest] = stringsIn(entry);
    return { slot, name: /(@[^/]+\/)?[^/]+$/.exec(slot)?.[0] ?? slot, version, content: rest.at(-1) ?? "" };
  });
}

// The formats below are machine-written and can run to megabytes, which a YAML parser takes seconds over.

function pnpmPins(text: string): Pin[] {
  const packages = text.matchAll(
    /^ {2}'?\/?(@?[^@\s']+)@([^\s'(]+).*:\r?\n {4}resolution: \{(?:integrity: )?([^,}]*)/gm,
  );
  const direct = text.matchAll(/^ +'?([^\s']+?)'?:\r?\n +specifier: .*\r?\n +version: ([^\s(]+)/gm);
  return [
    ...Array.from(packages, ([, name = "", version = "", content = ""]) => ({
      slot: `${name}@${version}`,
      name,
      version,
      content,
    })),
    ...Array.from(direct, ([, name = "", version = ""]) => ({
      slot: `${name} ${version}`,
      name,
      version,
      content: "",
    })),
  ];
}

function yarnPins(text: string): Pin[] {
  return text.split(/\r?\n(?=\S)/).flatMap((block) => {
    const field = (names: string) => new RegExp(`^ {2}(?:${names}):? "?([^"\\s]+)`, "m").exec(block)?.[1];
    const version = field("version") ?? "";
    const content = field("integrity|checksum") ?? field("resolved|resolution") ?? "";
    const descriptors = (block.split(/:\r?\n/)[0] ?? "").replaceAll('"', "").split(", ");
    return descriptors.flatMap((slot) => {
      const [name] = /^@?[^@\s]+(?=@)/.exec(slot) ?? [];
      return name ? [{ slot, name, version, content }] : [];
    });
  });
}

function pythonPins(text: string): Pin[] {
  return text
    .split("[[package]]")
    .slice(1)
    .map((block) => {
      const field = (key: string) => new RegExp(`^${key} = "?([^"\\r\\n]*)`, "m").exec(block)?.[1] ?? "";
      const [name, version] = [field("name"), field("version")];
      return { slot: `${name}@${version}`, name, version, content: field("source") };
    });
}
