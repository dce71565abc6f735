import { posix } from "node:path";
import { MAX_SOURCE_LENGTH, parseScript, SCRIPT_FILE } from "../imports/syntax.ts";
import { outlineGo } from "./outline-go.ts";
import { outlinePython } from "./outline-python.ts";
import { outlineRust } from "./outline-rust.ts";
import { outlineScript } from "./outline-script.ts";
import { emptyOutline, type Outline } from "./outline.ts";
import { type Language, lex, scriptTokens, type Token } from "./tokens.ts";

export const SOURCE_FILE = /\.([cm]?[jt]sx?|vue|svelte|astro|s?css|pyi?|rs|go)$/;
/** Names that test runners look for. */
export const TEST_NAME =
  /[._-](test|spec)(-d)?\.[cm]?[jt]sx?$|(^|\/)(tests?(-[^/]*)?\.[cm]?[jt]sx?|test[^/]*\.py)$|_test\.(py|go)$|(^|\/)__tests__\//;
const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|test-d)\/|(^|\/)tests\.rs$/;
/** A `templates` folder is not among these: it is as often the product's own code. */
export const FIXTURE_FOLDER = /(^|\/)(_*(test)?fixtures?_*|testdata)\//;

const LANGUAGES: Readonly<Record<string, Language>> = {
  ".py": "python",
  ".pyi": "python",
  ".rs": "rust",
  ".go": "go",
};

/** One version of a source file. */
export interface Source {
  readonly path: string;
  readonly text: string;
  readonly code: readonly Token[];
  readonly comments: readonly Token[];
  /** Undefined if the file could not be parsed. */
  readonly outline: Outline | undefined;
}

/** A source file on the base and on the commit. A side on which it does not exist is empty. */
export interface SourceChange {
  readonly before: Source;
  readonly after: Source;
}

export function holdsTests(path: string): boolean {
  return (TEST_NAME.test(path) || TEST_FOLDER.test(path)) && !FIXTURE_FOLDER.test(path);
}

export function readSource(path: string, text: string): Source {
  if (text.length > MAX_SOURCE_LENGTH) return { path, text, code: [], comments: [], outline: undefined };
  const isScript = SCRIPT_FILE.test(path);
  const script = isScript ? parseScript(path, text, true) : undefined;
  const language = LANGUAGES[posix.extname(path)] ?? "web";
  const tokens = script ? scriptTokens(script, text) : lex(language, text);
  const code = tokens.filter(({ kind }) => kind !== "comment");
  const comments = tokens.filter(({ kind }) => kind === "comment");

  const outline = () => {
    if (language === "rust") return outlineRust(code, holdsTests(path));
    if (!holdsTests(path)) return emptyOutline();
    if (language === "python") return outlinePython(code, text);
    if (language === "go") return outlineGo(code, comments);
    return isScript ? script && outlineScript(script, code) : emptyOutline();
  };
  return { path, text, code, comments, outline: outline() };
}
