import { posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parseOrEmpty, stringsIn, type Table, tableAt } from "../../config/manifest.ts";
import type { CommitFiles } from "./commit-files.ts";
import { ownPackages } from "./declared.ts";
import { isRelative, packageOf, starOf } from "./specifiers.ts";

/** Where the compiler looks for modules. Folders are relative to the repository. */
export interface ModulePaths {
  readonly baseUrl?: string;
  readonly paths?: { readonly folder: string; readonly patterns: Table };
  readonly rootDirs?: readonly string[];
}

/** Reads from a commit rather than the disk, and keeps only the options that locate modules. */
export async function modulePathsOf(
  files: CommitFiles,
  path: string,
  seen: readonly string[] = [],
): Promise<ModulePaths> {
  if (seen.includes(path)) return {};
  const config = parseOrEmpty(parseJsonc, await files.read(path));
  const folder = posix.dirname(path);
  const inherited: ModulePaths = {};
  for (const parent of stringsIn(config.extends)) {
    const file = await locate(files, folder, parent);
    if (file) Object.assign(inherited, await modulePathsOf(files, file, [...seen, path]));
  }
  const { baseUrl, paths, rootDirs } = tableAt(config.compilerOptions);
  return {
    ...inherited,
    ...(typeof baseUrl === "string" && { baseUrl: posix.join(folder, baseUrl) }),
    ...(paths !== undefined && { paths: { folder, patterns: tableAt(paths) } }),
    ...(rootDirs !== undefined && { rootDirs: stringsIn(rootDirs).map((root) => posix.join(folder, root)) }),
  };
}

async function locate(files: CommitFiles, folder: string, parent: string): Promise<string | undefined> {
  const name = isRelative(parent) ? undefined : packageOf(parent);
  const manifest = name && (await ownPackages(files)).get(name);
  const target = manifest
    ? posix.join(manifest, "..", parent.slice(name.length))
    : posix.join(folder, parent);
  return [target, `${target}.json`, `${target}/tsconfig.json`].find((path) => files.paths.has(path));
}

/** The places that `paths` maps a specifier to. A lone `*` matches packages too, so it is kept apart. */
export function mappedTargets(
  { baseUrl, paths }: ModulePaths,
  specifier: string,
  catchAll: boolean,
): string[] {
  return Object.entries(paths?.patterns ?? {}).flatMap(([pattern, targets]) => {
    const star = (pattern === "*") === catchAll ? starOf(pattern, specifier) : undefined;
    if (star === undefined) return [];
    const from = baseUrl ?? paths?.folder ?? ".";
    return stringsIn(targets).map((target) => posix.join(from, target.split("*").join(star)));
  });
}
