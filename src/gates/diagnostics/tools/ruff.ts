import { blocksOf, capturesOf, lineNumber, type Parser } from "../parser.ts";

const RULE = String.raw`([A-Z]{1,5}\d{3,4}|[a-z]+(?:-[a-z]+)*:|SyntaxError:) (\[\*\] )?(.*)$`;
const FULL = new RegExp(`^(?!error:|warning:|help:|note:)${RULE}`);
const CONCISE = new RegExp(String.raw`^(\S.*?\.(?:pyi?|ipynb)):(\d+):\d+: (?!error:|warning:|note:)${RULE}`);
const PLACE = /^ +--> (.+?\.(?:pyi?|ipynb|toml)):(?:cell \d+:)?(\d+):\d+$/;

/** The concise form is also Flake8's. */
export const ruff: Parser = {
  command: /\b(?:ruff|flake8)\b/,
  parse(lines, locate) {
    const full = blocksOf(lines, FULL).flatMap(({ head, body }) =>
      capturesOf(body.slice(0, 1), PLACE).map((place) => [...place, ...head]),
    );
    return [...full, ...capturesOf(lines, CONCISE)].map(([path, line, code = "", fixable, message = ""]) => ({
      file: locate(path),
      line: lineNumber(line),
      code: code.replace(/:$/, ""),
      message,
      fixable: fixable !== undefined,
    }));
  },
};
