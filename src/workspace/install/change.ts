import { posix } from "node:path";
import type { TreeEntry } from "../trees.ts";
import type { Repository } from "../types.ts";
import { type Manager, MANAGERS } from "./managers.ts";
import { foreignSources, pythonRequirements } from "./manifests.ts";

/** One manifest, as the user wrote it and as it is now. */
export interface ManifestChange {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** The paths matching `pattern` that were added, changed or removed. */
export function differingPaths(
  before: readonly TreeEntry[],
  after: readonly TreeEntry[],
  pattern: RegExp | undefined,
): string[] {
  const idsOf = (entries: readonly TreeEntry[]) =>
    new Map(entries.filter(({ path }) => pattern?.test(path)).map(({ path, mode, id }) => [path, mode + id]));
  const [old, now] = [idsOf(before), idsOf(after)];
  return [...new Set([...old.keys(), ...now.keys()])].filter((path) => old.get(path) !== now.get(path));
}

export function readChanges(
  repository: Repository,
  base: string,
  tree: string,
  paths: readonly string[],
): Promise<ManifestChange[]> {
  const read = async (from: string, path: string) => (await repository.readFile(from, path)) ?? "";
  return Promise.all(
    paths.map(async (path) => ({ path, before: await read(base, path), after: await read(tree, path) })),
  );
}

/** Why the change may not be installed, if it may not: fetching from an address can run code or carry data out. */
export function objectionTo(
  changes: readonly ManifestChange[],
  registries: readonly string[],
): string | undefined {
  const trusted = new Set([
    ...registries,
    ...changes.flatMap(({ path, before }) => foreignSources(path, before)),
  ]);
  for (const { path, after } of changes) {
    const source = foreignSources(path, after).find((found) => !trusted.has(found));
    if (source)
      return `${path} takes a dependency from ${source}. New dependencies must come from the package registry.`;
  }
  return undefined;
}

/** The command that installs the change, or undefined if it calls for none. */
export async function updateCommand(
  manager: Manager,
  changes: readonly ManifestChange[],
): Promise<readonly string[] | undefined> {
  if (manager !== MANAGERS.pip) return manager.update;
  // pip obeys options in a requirements file and runs a project's build, so it is given only the new names.
  const added: string[] = [];
  for (const { path, before, after } of changes) {
    const old = await pythonRequirements(path, before);
    added.push(
      ...(await pythonRequirements(path, after)).filter(
        (name) => !old.includes(name) && manager.packageName.test(name),
      ),
    );
  }
  return added.length > 0 ? [...manager.update, ...added] : undefined;
}

/** pip has no command that records a dependency. Undefined if the project keeps no requirements.txt. */
export async function withRequirements(
  repository: Repository,
  tree: string,
  directory: string,
  names: readonly string[],
): Promise<string | undefined> {
  const path = posix.join(directory, "requirements.txt");
  const text = await repository.readFile(tree, path);
  if (text === undefined) return undefined;
  const listed = await pythonRequirements(path, text);
  const lines = [text.trimEnd(), ...names.filter((name) => !listed.includes(name))].filter(Boolean);
  return repository.editTree(tree, { [path]: `${lines.join("\n")}\n` });
}
