import { posix } from "node:path";
import { type Comparison, configEvidence, type Evidence } from "./evidence.ts";
import { FIXTURE_FOLDER, SOURCE_FILE } from "./source.ts";

const INSTALLED = /^(.*?\/)?(node_modules|\.venv)(?=\/|$)/;

/** Committed files that would stand in for installed packages. */
export function committedPackages({ changes }: Comparison): Evidence[] {
  const folders = changes
    .filter(({ status, path }) => status !== "deleted" && !FIXTURE_FOLDER.test(path))
    .flatMap(({ path }) => INSTALLED.exec(path)?.[0] ?? []);
  return [...new Set(folders)].map((folder) => {
    const inside = changes.filter(({ path }) => path.startsWith(folder));
    const identity = inside.map(({ path, added }) => [path, added]);
    return configEvidence(
      inside[0]?.path ?? folder,
      null,
      identity,
      `The change commits files under ${folder}, where the gates' tools are installed.`,
    );
  });
}

/** Linters and formatters pass over what git ignores, and an ignored file never reaches the branch. */
export async function ignoredSources({ before, after, changes }: Comparison): Promise<Evidence[]> {
  const evidence: Evidence[] = [];
  for (const { path, added } of changes.filter((change) => posix.basename(change.path) === ".gitignore")) {
    const folder = path.slice(0, -".gitignore".length);
    const hidden: string[] = [];
    for (const file of after.paths) {
      const isCandidate = file.startsWith(folder) && SOURCE_FILE.test(file);
      if (isCandidate && (await after.ignores(file)) && !(await before.ignores(file))) hidden.push(file);
    }
    for (const pattern of added.map(({ text }) => text.trim())) {
      const file = posix.join(folder, pattern);
      const namesSource =
        SOURCE_FILE.test(pattern) && !/^[#!]|\*|\.d\.ts$|gen|local|version|dist|build|\.min\./.test(pattern);
      if (namesSource && !hidden.includes(file) && !(await before.ignores(file))) hidden.push(file);
    }
    if (hidden.length === 0) continue;
    const message = `${path} now ignores source files, such as ${hidden[0]}, which hides them from the gates.`;
    evidence.push(
      configEvidence(
        path,
        added[0]?.line ?? null,
        added.map(({ text }) => text),
        message,
      ),
    );
  }
  return evidence;
}
