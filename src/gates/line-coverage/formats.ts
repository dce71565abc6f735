import { posix } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { z } from "zod";
import type { Locate } from "../diagnostics/paths.ts";

/** For each file, whether each line that the tool measures was run. */
export type LineCoverage = Map<string, Map<number, boolean>>;

interface Section {
  /** The ways to read its path. */
  readonly paths: readonly string[];
  readonly lines: readonly (readonly [line: number, hits: number])[];
}

/** Reads lcov, Istanbul JSON or Cobertura. Throws if the text is broken. */
export async function parseReport(text: string, locate: Locate): Promise<LineCoverage> {
  const content = text.trimStart();
  const parse = content.startsWith("{") ? istanbul : content.startsWith("<") ? cobertura : lcov;
  const coverage: LineCoverage = new Map();
  for (const { paths, lines } of await parse(content)) {
    const file = locate(...paths);
    if (file === null) continue;
    // A file has several sections when several processes or classes report it.
    const known = coverage.get(file) ?? new Map<number, boolean>();
    for (const [line, hits] of lines) known.set(line, known.get(line) === true || hits > 0);
    coverage.set(file, known);
  }
  return coverage;
}

async function lcov(text: string): Promise<Section[]> {
  if (!/^(?:TN:|SF:|$)/.test(text)) throw new Error("This is not lcov.");
  const { default: parse } = await import("@friedemannsommer/lcov-parser/sync");
  const sections: Section[] = [];
  // A large report takes seconds, and a worker must go on renewing its locks.
  for (const record of text.split(/(?<=^end_of_record)\r?\n/m)) {
    for (const { path, lines } of parse({ from: `${record.replaceAll("\r\n", "\n")}\n` })) {
      sections.push({ paths: [path], lines: lines.details.map(({ line, hit }) => [line, hit]) });
    }
    await yieldToEventLoop();
  }
  return sections;
}

async function istanbul(text: string): Promise<Section[]> {
  const { default: library } = await import("istanbul-lib-coverage");
  const map = library.createCoverageMap(JSON.parse(text));
  return map.files().map((path) => ({
    paths: [path],
    lines: Object.entries(map.fileCoverageFor(path).getLineCoverage()).map(([line, hits]) => [
      Number(line),
      hits,
    ]),
  }));
}

/** The children named `name` of an element, which reads as an empty string when it has none. */
function children<Child extends z.ZodType>(name: string, child: Child) {
  return z
    .preprocess((element) => (element ? Reflect.get(Object(element), name) : undefined) ?? [], z.array(child))
    .default([]);
}

const Line = z.object({ number: z.coerce.number(), hits: z.coerce.number() });
const Class = z.object({ filename: z.string(), lines: children("line", Line) });
const Cobertura = z.object({
  coverage: z.object({
    sources: children("source", z.string()),
    packages: children("package", z.object({ classes: children("class", Class) })),
  }),
});
const REPEATED = new Set(["source", "package", "class", "line"]);

async function cobertura(text: string): Promise<Section[]> {
  const { XMLParser } = await import("fast-xml-parser");
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "",
    parseTagValue: false,
    isArray: (name) => REPEATED.has(name),
  });
  const { sources, packages } = Cobertura.parse(parser.parse(text)).coverage;
  return packages
    .flatMap(({ classes }) => classes)
    .map(({ filename, lines }) => ({
      paths: [...sources.map((source) => posix.join(source, filename)), filename],
      lines: lines.map(({ number, hits }) => [number, hits]),
    }));
}
