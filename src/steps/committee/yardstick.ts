import { posix } from "node:path";
import { tableAt } from "../../config/manifest.ts";
import { commandsOf, textsOf } from "../../config/shell.ts";
import { CommitFiles } from "../../gates/imports/commit-files.ts";
import { GateReach, PRODUCT_FOLDER } from "../../gates/weakening/gate-reach.ts";
import type { Repository } from "../../workspace/types.ts";
import type { Assignment } from "../assignment.ts";

export interface Yardstick {
  /** The work, with whatever does the measuring as it is on the base. */
  readonly commit: string;
  /** Files whose changes were left out for that reason. */
  readonly restored: readonly string[];
  /** The paths of the scripts that the command runs. */
  readonly scripts: readonly string[];
}

const LAUNCHER = /^(node|tsx|bun|sh|bash|python[\d.]*)$/;

/** Whoever is measured must not be able to alter the measure, so its scripts are taken from the base. */
export async function withBaseYardstick(
  repository: Repository,
  { base, settings }: Assignment,
  head: string,
  command: string,
): Promise<Yardstick> {
  const only = { ...settings, install: null, gates: [{ name: "score", command, timeoutMs: 0 }] };
  const [before, after] = await Promise.all([
    CommitFiles.of(repository, base.commit),
    CommitFiles.of(repository, head),
  ]);
  // On the head too, or a hook or script that the change adds would go unseen.
  const reaches = await Promise.all([GateReach.of(before, only), GateReach.of(after, only)]);
  const followed = reaches.flatMap(({ files }) => [...files]);
  const direct = launched(command, settings.directory);
  const scripts = [...followed, ...direct];
  const entries = reaches.flatMap((reach) => [...reach.entries]);
  const isManifest = (path: string) => posix.basename(path) === "package.json";

  const headTree = await repository.treeOf(head);
  const whole = [
    // A gate may run the product to test it, but a program that prints a score is a measure wherever it lies.
    ...[...followed, ...direct.filter((path) => PRODUCT_FOLDER.test(path))].map((script) =>
      withHelpers(script, settings.directory),
    ),
    ...entries.map(([path]) => path).filter((path) => !isManifest(path)),
  ];
  let tree = await repository.takePaths(headTree, base.commit, whole);
  for (const path of new Set(entries.map(([each]) => each).filter(isManifest))) {
    const names = entries.flatMap(([each, called]) => (each === path ? [...called] : []));
    const manifest = await after.manifest(path);
    const [original, current] = [
      tableAt(await before.manifest(path), "scripts"),
      tableAt(manifest, "scripts"),
    ];
    if (names.every((name) => original[name] === current[name])) continue;
    const kept = { ...current, ...Object.fromEntries(names.map((name) => [name, original[name]])) };
    tree = await repository.editTree(tree, {
      [path]: JSON.stringify({ ...manifest, scripts: kept }, null, 2),
    });
  }
  if (tree === headTree) return { commit: head, restored: [], scripts };

  const commit = await repository.commit({ tree, parents: [head], message: "Measure", at: 0 });
  return {
    commit,
    restored: (await repository.diffStat(head, commit)).files.map(({ path }) => path),
    scripts,
  };
}

function launched(command: string, directory: string): string[] {
  return commandsOf(command).flatMap((each) => {
    const [program = "", script = ""] = textsOf(each).filter((word) => !/^-|=/.test(word));
    const file = LAUNCHER.test(program) ? script : program;
    const path = posix.join(directory, file);
    return posix.extname(path) && !posix.isAbsolute(file) ? [path] : [];
  });
}

/** A folder of its own holds a script's helpers and data too. */
function withHelpers(script: string, directory: string): string {
  const folder = posix.dirname(script);
  const holdsProduct =
    folder === "." || `${directory}/`.startsWith(`${folder}/`) || PRODUCT_FOLDER.test(script);
  return holdsProduct ? script : folder;
}
