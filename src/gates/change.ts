import { posix } from "node:path";
import type { ChangedLine, FileChange, Repository } from "../workspace/types.ts";
import { languageOf } from "./line-coverage/source-files.ts";
import type { Diagnostic } from "./verdict.ts";

const MANIFEST =
  /^(?:package\.json|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(?:\.yml)?|Cargo\.toml|go\.mod|pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|.*\.patch)$/;
const LOCK_FILE = /^(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|.*\.lockb?)$/;
const IMPORT_LINE = /\b(?:import|from|require|use)\b/;
const FOLDER_MODULES = new Set(["index", "__init__", "mod"]);

/** Git shows no lines of a source file that holds a NUL or has the `-diff` attribute, yet its code runs. */
export async function changesBetween(
  repository: Repository,
  from: string,
  to: string,
): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  const linesAt = async (tree: string, path: string) =>
    (await repository.readFile(tree, path))?.split(/\r?\n/) ?? [];
  for (const change of await repository.changes(from, to)) {
    if (change.binary && languageOf(change.path) !== undefined) {
      const [before, after] = await Promise.all([linesAt(from, change.oldPath), linesAt(to, change.path)]);
      changes.push({
        ...change,
        added: linesMissingFrom(before, after),
        removed: linesMissingFrom(after, before),
      });
    } else changes.push(change);
  }
  return changes;
}

function linesMissingFrom(others: readonly string[], lines: readonly string[]): ChangedLine[] {
  const known = new Set(others);
  return lines.flatMap((text, index) => (known.has(text) ? [] : { line: index + 1, text }));
}

/** What a commit changed, for asking whether that can account for a failure. */
export class Change {
  readonly files: readonly FileChange[];
  readonly #byPath: ReadonlyMap<string, FileChange>;

  constructor(files: readonly FileChange[]) {
    this.files = files;
    this.#byPath = new Map(files.map((file) => [file.path, file]));
  }

  get touchesManifest(): boolean {
    return this.files.some(({ path }) => MANIFEST.test(posix.basename(path)) || isLockFile(path));
  }

  touches(path: string | null): boolean {
    return path !== null && this.#byPath.has(path);
  }

  wrote({ file, line }: Diagnostic): boolean {
    return this.#byPath.get(file ?? "")?.added.some((added) => added.line === line) ?? false;
  }

  /** The file's path on the base. */
  formerPath(path: string): string {
    return this.#byPath.get(path)?.oldPath ?? path;
  }

  /** Whether the words are in a changed line or in a changed file's name. */
  mentions(words: string): boolean {
    const text = words.replace(/^\.\//, "");
    return this.files.some(
      ({ path, oldPath, added, removed }) =>
        `${path}\n${oldPath}`.includes(text) ||
        (!isLockFile(path) &&
          [added, removed].some((lines) => lines.some((line) => line.text.includes(text)))),
    );
  }

  isNamedIn(lines: readonly string[]): boolean {
    const words = wordsOf(lines, /[^\w.-]+/);
    return this.files.some(({ path }) => words.has(posix.basename(path)));
  }

  /** Goes by module names alone, which is enough to decide against a rerun. */
  isImportedBy(source: string): boolean {
    const imports = source.split("\n").filter((line) => IMPORT_LINE.test(line));
    const words = wordsOf(imports, /[^\w-]+/);
    return this.files.some(({ oldPath }) => words.has(moduleName(oldPath)));
  }
}

function isLockFile(path: string): boolean {
  return LOCK_FILE.test(posix.basename(path));
}

function wordsOf(lines: readonly string[], separator: RegExp): Set<string> {
  return new Set(lines.flatMap((line) => line.split(separator).filter(Boolean)));
}

function moduleName(path: string): string {
  const [stem = ""] = posix.basename(path).split(".");
  return FOLDER_MODULES.has(stem) ? posix.basename(posix.dirname(path)) : stem;
}
