import { posix } from "node:path";
import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import { messageOf, SetupError } from "../../core/errors.ts";
import { parseOrEmpty, stringsIn, type Table, tableAt } from "../manifest.ts";
import type { Folder } from "../project.ts";

export interface PackageManager {
  readonly name: "npm" | "pnpm" | "yarn" | "yarn-berry" | "bun";
  readonly locks: readonly string[];
  /** A file that only its users have. */
  readonly config?: string;
  readonly install: string;
  /** Leaves no lock file behind in a project that keeps none. */
  readonly installUnlocked: string;
  readonly run: string;
  /** Runs an installed tool and never downloads one. */
  readonly exec: string;
  /** Runs a script in every workspace package that has it. */
  readonly runEverywhere?: (script: string) => string;
}

const NPM: PackageManager = {
  name: "npm",
  locks: ["package-lock.json", "npm-shrinkwrap.json"],
  install: "npm ci",
  installUnlocked: "npm install --no-package-lock",
  run: "npm run",
  exec: "npx --no-install",
  runEverywhere: (script) => `npm run ${script} --workspaces --if-present`,
};
const PNPM: PackageManager = {
  name: "pnpm",
  locks: ["pnpm-lock.yaml"],
  config: "pnpm-workspace.yaml",
  install: "pnpm install --frozen-lockfile",
  installUnlocked: "pnpm install --no-lockfile",
  run: "pnpm run",
  exec: "pnpm exec",
  runEverywhere: (script) => `pnpm --recursive run ${script}`,
};
const YARN: PackageManager = {
  name: "yarn",
  locks: ["yarn.lock"],
  config: ".yarnrc.yml",
  install: "yarn install --frozen-lockfile",
  installUnlocked: "yarn install --no-lockfile",
  run: "yarn run",
  exec: "yarn run",
};
const YARN_BERRY: PackageManager = {
  ...YARN,
  name: "yarn-berry",
  install: "yarn install --immutable",
  installUnlocked: "yarn install --no-immutable",
  runEverywhere: (script) => `yarn workspaces foreach --all --topological run ${script}`,
};
const BUN: PackageManager = {
  name: "bun",
  locks: ["bun.lock", "bun.lockb"],
  config: "bunfig.toml",
  install: "bun install --frozen-lockfile",
  installUnlocked: "bun install --no-save",
  run: "bun run",
  exec: "bun run",
  runEverywhere: (script) => `bun run --filter '*' ${script}`,
};
/** A stray package-lock.json is the usual second lock file, so npm comes last. */
const MANAGERS = [PNPM, BUN, YARN, NPM];

export async function readManifest(folder: Folder): Promise<Table> {
  try {
    return folder.has("package.json") ? tableAt(JSON.parse(await folder.read("package.json"))) : {};
  } catch (error) {
    throw new SetupError(
      `${folder.pathOf("package.json")} is not valid JSON: ${messageOf(error)}. Mend it and commit.`,
    );
  }
}

/** The workspace that the folder belongs to, or the folder itself. */
export async function installRoot(folder: Folder): Promise<Folder> {
  for (const above of folder.lineage().slice(1)) {
    if ((await workspaceMembers(above)).includes(posix.relative(`/${above.path}`, `/${folder.path}`))) {
      return above;
    }
  }
  return folder;
}

/** The folders of a workspace's packages, relative to it. */
export async function workspaceMembers(root: Folder): Promise<string[]> {
  const { workspaces } = await readManifest(root);
  const pnpm = parseOrEmpty(parseYaml, await root.read("pnpm-workspace.yaml"));
  const patterns = [pnpm.packages, workspaces, tableAt(workspaces).packages]
    .flatMap(stringsIn)
    .filter(Boolean);
  const globs = (negated: boolean) =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === negated)
      .map((pattern) => posix.join(pattern.replace(/^!/, ""), "package.json"));
  const isMember = picomatch(globs(false), { ignore: globs(true) });
  return root.paths
    .filter((path) => path.endsWith("/package.json") && isMember(path))
    .map((path) => posix.dirname(path));
}

export async function packageManagerOf(root: Folder): Promise<PackageManager> {
  const manifest = await readManifest(root);
  const [engine] = [tableAt(manifest.devEngines).packageManager].flat();
  const [name, version] =
    stringsIn(manifest.packageManager)[0]?.split("@") ?? stringsIn(tableAt(engine).name);
  const manager =
    MANAGERS.find((known) => known.name === name) ??
    MANAGERS.find((known) => root.has(...known.locks)) ??
    MANAGERS.find((known) => known.config && root.has(known.config)) ??
    NPM;
  if (manager !== YARN) return manager;
  if (version) return /^\D*1\b/.test(version) ? YARN : YARN_BERRY;
  const lock = await root.read("yarn.lock");
  return (lock ? /^__metadata:/m.test(lock) : root.has(".yarnrc.yml")) ? YARN_BERRY : YARN;
}
