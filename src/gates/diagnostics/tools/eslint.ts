import { capturesOf, lineNumber, type Parser, type Reported } from "../parser.ts";

const PROBLEM = /^ +(\d+):\d+ +(error|warning) +(\S.*)$/;
const FIXABLE = /^ +(\d+) errors? and (\d+) warnings? potentially fixable/;

export const eslint: Parser = {
  command: /\b(?:eslint|next lint|xo)\b/,
  parse(lines, locate) {
    const warningsFail = lines.some((line) => line.startsWith("ESLint found too many warnings"));
    const problems: Reported[] = [];
    let path: string | undefined;
    for (const text of lines) {
      const [, line, severity, rest] = PROBLEM.exec(text) ?? [];
      if (rest === undefined) {
        // A message may run over several lines, so only a path opens a new file.
        if (/^(?:\.{0,2}\/|[^\s:]+\.\w+$)/.test(text)) path = text;
      } else if (severity === "error" || warningsFail) {
        const gap = rest.lastIndexOf("  ");
        const code = gap === -1 ? null : rest.slice(gap + 2);
        const message = gap === -1 ? rest : rest.slice(0, gap).trimEnd();
        problems.push({ file: locate(path), line: lineNumber(line), code, message });
      }
    }
    // ESLint says how many it can fix, but not which.
    const [errors, warnings] = capturesOf(lines, FIXABLE)[0] ?? [];
    const fixable = Number(errors) + (warningsFail ? Number(warnings) : 0) === problems.length;
    return problems.map((problem) => ({ ...problem, fixable }));
  },
};
