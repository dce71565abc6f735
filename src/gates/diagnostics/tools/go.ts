import { blocksOf, capturesOf, lineNumber, type Parser, type Reported } from "../parser.ts";
import type { Locate } from "../paths.ts";

const COMPILER = /^(?:vet: )?(\S.*?\.go):(\d+):\d+: (.*)$/;
const LOGGED = /^ +(\S+\.go):(\d+): /;
const FRAME = /^\t(\/.+?\.go):(\d+)/;
const END_OF_TEST = /^(?:FAIL|ok|=== )|^ *--- (?:PASS|SKIP|FAIL)/;

export const go: Parser = {
  command: /\b(?:go (?:test|vet|build)|golangci-lint)\b/,
  parse: (lines, locate) => [
    // A package is compiled once for its own tests and once for its importers'.
    ...capturesOf([...new Set(lines)], COMPILER).map(([path, line, message = ""]) => {
      return { file: locate(path), line: lineNumber(line), code: null, message };
    }),
    ...packagesIn(lines).flatMap(({ name, output }) => failedTests(output, name, locate)),
  ],
};

/** A package's import path comes on the line that ends its output. */
function packagesIn(lines: readonly string[]): { name: string; output: string[] }[] {
  const packages = [{ name: "", output: new Array<string>() }];
  for (const line of lines) {
    const current = packages.at(-1);
    const name = /^(?:FAIL|ok +)\t(\S+)/.exec(line)?.[1];
    if (current && name) {
      current.name = name;
      packages.push({ name: "", output: [] });
    } else current?.output.push(line);
  }
  return packages;
}

function failedTests(lines: readonly string[], importPath: string, locate: Locate): Reported[] {
  const failures = blocksOf(lines, /^ *--- FAIL: (\S+)/, END_OF_TEST);
  const hangs = blocksOf(lines, /^(panic: test timed out .*)/).map(({ head: [panic = ""], body }) => ({
    head: [capturesOf(body, /^\t\t(\S+) \(/)[0]?.[0] ?? importPath],
    body: [panic, ...body],
  }));
  // With -v, what a test logs comes above its result.
  const verbose = new Map<string | undefined, string[]>();
  for (const { head, body } of blocksOf(lines, /^=== (?:RUN|CONT|NAME) +(\S+)/, END_OF_TEST)) {
    verbose.set(head[0], [...(verbose.get(head[0]) ?? []), ...body]);
  }
  // A log names only the file, whose folder is some ending of the import path.
  const inPackage = (file: string) =>
    locate(...importPath.split("/").map((_, index, parts) => [...parts.slice(index), file].join("/")), file);

  return [...failures, ...hangs].flatMap(({ head: [test], body }, index): Reported[] => {
    const printed = [...(verbose.get(test) ?? []), ...body];
    const failedInSubtest = failures[index + 1]?.head[0]?.startsWith(`${test}/`);
    if (failedInSubtest && printed.length === 0) return [];

    const panic = printed.find((text) => text.startsWith("panic: "));
    if (panic) {
      const [path, line] = capturesOf(printed, FRAME).find(([file]) => locate(file) !== null) ?? [];
      return [{ file: locate(path), line: lineNumber(line), code: null, message: panic, test }];
    }
    const [name, line] = capturesOf(printed, LOGGED).at(-1) ?? [];
    const message =
      printed
        .map((text) => text.replace(LOGGED, "").trim())
        .join("\n")
        .trim() || "failed";
    return [{ file: name ? inPackage(name) : null, line: lineNumber(line), code: null, message, test }];
  });
}
