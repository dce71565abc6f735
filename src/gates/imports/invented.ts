import { posix } from "node:path";
import type { FileChange, Repository } from "../../workspace/types.ts";
import type { Diagnostic } from "../verdict.ts";
import { TEST_NAME } from "../weakening/source.ts";
import { CommitFiles } from "./commit-files.ts";
import { dependenciesAt } from "./declared.ts";
import { Resolver, type Unresolved } from "./resolver.ts";
import { type Import, moduleUseOf, starOf } from "./specifiers.ts";
import { SAMPLE_FOLDER, SCRIPT_FILE } from "./syntax.ts";

interface Suspect extends Import, Unresolved {
  readonly file: string;
}

const MAX_LISTED = 150;

/** Imports that a change adds of packages that are not declared, or of files that do not exist. */
export async function findInventedImports(request: {
  repository: Repository;
  base: string;
  commit: string;
  changes: readonly FileChange[];
  directory: string;
}): Promise<Diagnostic[]> {
  const { repository, base, commit, changes, directory } = request;
  const scripts = changes.filter(
    ({ path, status }) =>
      status !== "deleted" &&
      isProjectScript(path) &&
      !mayBeTestData(path) &&
      (directory === "." || path.startsWith(`${directory}/`)),
  );
  if (scripts.length === 0) return [];

  const files = await CommitFiles.of(repository, commit);
  let suspects = await findSuspects(files, scripts);
  if (suspects.length > 0) suspects = await withoutDeclared(suspects, files);
  if (suspects.length > 0)
    suspects = await withoutPrecedents(suspects, await CommitFiles.of(repository, base));
  return Promise.all(suspects.map((suspect) => describe(suspect, files)));
}

function isProjectScript(path: string): boolean {
  return SCRIPT_FILE.test(path) && !SAMPLE_FOLDER.test(path);
}

/** Below a test folder, a script that is not named as a test may be a sample that nothing ever runs. */
function mayBeTestData(path: string): boolean {
  return /(^|\/)(tests?|specs?)\/.+\//.test(path) && !TEST_NAME.test(path);
}

async function findSuspects(files: CommitFiles, changes: readonly FileChange[]): Promise<Suspect[]> {
  const resolver = new Resolver(files);
  const suspects: Suspect[] = [];
  for (const { path: file, status, added } of changes) {
    const { imports, virtual } = moduleUseOf(file, await files.read(file));
    for (const { specifier, line } of imports) {
      // Moving a file changes what its relative imports mean, with no line added.
      const isNew = status === "renamed" || added.some(({ text }) => text.includes(specifier));
      const unresolved = isNew && !virtual.includes(specifier) && (await resolver.check(file, specifier));
      if (unresolved) suspects.push({ file, specifier, line, ...unresolved });
    }
  }
  return suspects;
}

/** Leaves out what a declaration file describes with `declare module`. A type alone brings no asset into being. */
async function withoutDeclared(suspects: readonly Suspect[], files: CommitFiles): Promise<Suspect[]> {
  const declared: string[] = [];
  for (const path of await files.holding(["declare module"])) {
    if (path.endsWith(".d.ts") && isProjectScript(path))
      declared.push(...moduleUseOf(path, await files.read(path)).virtual);
  }
  return suspects.filter(
    ({ code, specifier }) =>
      code === "missing-file" || declared.every((pattern) => starOf(pattern, specifier) === undefined),
  );
}

/** Leaves out what is just as unresolved on the base: the project has some way to supply it. */
async function withoutPrecedents(suspects: readonly Suspect[], base: CommitFiles): Promise<Suspect[]> {
  const resolver = new Resolver(base);
  const names = [...new Set(suspects.map(({ target }) => posix.basename(target)))];
  // A name such as `utils` is in most files, but few have it at the end of a specifier or of one of its parts.
  const spellings = names.flatMap((name) => Array.from("\"'`/.?#", (end) => name + end));
  const known = new Set<string>();
  await Promise.all(
    (await base.holding(spellings)).filter(isProjectScript).map(async (path) => {
      for (const { specifier } of moduleUseOf(path, await base.read(path)).imports) {
        const unresolved =
          names.some((name) => specifier.includes(name)) && (await resolver.check(path, specifier));
        if (unresolved) known.add(unresolved.target);
      }
    }),
  );
  return suspects.filter(({ target }) => !known.has(target));
}

async function describe(
  { file, line, code, specifier, target }: Suspect,
  files: CommitFiles,
): Promise<Diagnostic> {
  if (code === "unknown-package") {
    const dependencies = await dependenciesAt(files, posix.dirname(file));
    const message = `"${target}" is not in package.json. The declared dependencies are: ${list(dependencies)}.`;
    return { file, line, code, message };
  }
  const folder = posix.dirname(target);
  const neighbours = [...files.paths].filter((path) => posix.dirname(path) === folder);
  const names = list(neighbours.map((path) => posix.basename(path)));
  return {
    file,
    line,
    code,
    message: `"${specifier}" is not a file of this commit. The files in ${folder}/ are: ${names}.`,
  };
}

function list(names: readonly string[]): string {
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
  return names.toSorted().slice(0, MAX_LISTED).join(", ") + more || "none";
}
