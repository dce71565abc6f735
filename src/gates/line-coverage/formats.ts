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

export const FORMATS = "lcov, Istanbul JSON, Cobertura or Go coverage";

/** Reads any of the formats. Throws if the text is broken. */
export async function parseReport(text: string, locate: Locate): Promise<LineCoverage> {
  const content = text.trimStart();
  const coverage: LineCoverage = new Map();
  for (const { paths, lines } of await sectionsOf(content)) {
    const file = locate(...paths);
    if (file !== null) addLines(coverage, file, lines);
  }
  return coverage;
}

export function addCoverage(coverage: LineCoverage, more: LineCoverage): void {
  for (const [file, lines] of more) addLines(coverage, file, lines);
}

/** Several processes, classes or packages may report one file. A line that any of them ran is covered. */
function addLines(
  coverage: LineCoverage,
  file: string,
  lines: Iterable<readonly [number, number | boolean]>,
): void {
  const known = coverage.getOrInsert(file, new Map());
  for (const [line, hits] of lines) known.set(line, known.get(line) === true || Number(hits) > 0);
}

function sectionsOf(text: string): Promise<Section[]> {
  if (text.startsWith("{")) return istanbul(text);
  if (text.startsWith("<")) return cobertura(text);
  return text.startsWith("mode: ") ? goProfile(text) : lcov(text);
}

const GO_BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$/;
/** No function is this long, and a broken report must not fill the memory. */
const MAX_BLOCK_LINES = 100_000;

async function goProfile(text: string): Promise<Section[]> {
  // Each package's tests list every block of the module again.
  const blocks = new Set(text.trimEnd().split(/\r?\n/).slice(1));
  return Array.from(blocks, (block) => {
    const [, path, first, last, statements, hits] = GO_BLOCK.exec(block) ?? [];
    const length = statements === "0" ? 0 : Number(last) - Number(first) + 1;
    if (path === undefined || length > MAX_BLOCK_LINES) throw new Error("This is not a Go coverage profile.");
    return {
      paths: [path],
      lines: Array.from({ length }, (_, index) => [Number(first) + index, Number(hits)]),
    };
  });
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
