import { blocksOf, capturesOf, lineNumber, type Parser, type Reported } from "../parser.ts";
import type { Locate } from "../paths.ts";

const COMPILER = /^(?:vet: )?(\S.*?\.go):(\d+):\d+: (.*)$/;
const LOGGED = /^ +(\S+\.go):(\d+): (.*)$/;

export const go: Parser = {
  command: /\b(?:go (?:test|vet|build)|golangci-lint)\b/,
  parse: (lines, locate) => [
    ...capturesOf(lines, COMPILER).map(([path, line, message = ""]) => {
      return { file: locate(path), line: lineNumber(line), code: null, message };
    }),
    ...failedTests(lines, locate),
  ],
};

function failedTests(lines: readonly string[], locate: Locate): Reported[] {
  const blocks = blocksOf(lines, /^ *--- FAIL: (\S+)/, /^(?:FAIL|ok|=== )| --- (?:PASS|SKIP)/);
  return blocks.flatMap(({ head: [test], body }, index) => {
    const failedInSubtest = blocks[index + 1]?.head[0]?.startsWith(`${test}/`);
    if (failedInSubtest && body.length === 0) return [];
    const [path, line, logged] = capturesOf(body, LOGGED).at(-1) ?? [];
    const frame = capturesOf(body, /^\t(.+?\.go):(\d+)/).find(([framePath]) => locate(framePath) !== null);
    const message = body.find((text) => text.startsWith("panic: ")) ?? logged ?? "failed";
    return [
      { file: locate(frame?.[0] ?? path), line: lineNumber(frame?.[1] ?? line), code: null, message, test },
    ];
  });
}
