import { blocksOf, capturesOf, lineNumber, type Parser, type Reported } from "../parser.ts";

function unformatted(file: string | null, line?: string): Reported {
  return { file, line: lineNumber(line), code: null, message: "The file is not formatted.", fixable: true };
}

export const prettier: Parser = {
  command: /\bprettier\b/,
  parse(lines, locate) {
    const checked = lines.some(
      (line) => line === "Checking formatting..." || line.startsWith("[warn] Code style"),
    );
    const files = checked ? capturesOf(lines, /^\[warn\] (?!Code style|Ignored unknown)(.+\.\w+)$/) : [];
    const broken = capturesOf(lines, /^\[error\] (.+?): (\w*Error): (.*)$/);
    return [
      ...files.map(([path]) => unformatted(locate(path))),
      ...broken.map(([path, code = null, message = ""]) => ({
        file: locate(path),
        line: lineNumber(/\((\d+):\d+\)$/.exec(message)?.[1]),
        code,
        message,
      })),
    ];
  },
};

export const oxfmt: Parser = {
  command: /\boxfmt\b/,
  parse(lines, locate) {
    if (!lines.some((line) => line.startsWith("Format issues found in above"))) return [];
    return blocksOf(lines, /^Checking formatting\.\.\.$/, /^Format issues/)
      .flatMap(({ body }) => capturesOf(body, /^(.+) \(\d+ms\)$/))
      .map(([path]) => unformatted(locate(path)));
  },
};

export const rustfmt: Parser = {
  command: /\b(?:cargo fmt|rustfmt)\b/,
  parse: (lines, locate) =>
    capturesOf(lines, /^Diff in (.+?)(?::| at line )(\d+):$/).map(([path, line]) =>
      unformatted(locate(path), line),
    ),
};

/** Black, and Ruff's formatter in the releases that copy it. */
export const black: Parser = {
  command: /\b(?:black|ruff format)\b/,
  parse: (lines, locate) =>
    capturesOf(lines, /^[Ww]ould reformat:? (.+)$/).map(([path]) => unformatted(locate(path))),
};
