import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import type { InstallSettings } from "../../config/settings.ts";
import { shortHash } from "../../core/hash.ts";
import type { Git } from "../git.ts";
import type { Host } from "../host.ts";
import { isWithin } from "../paths.ts";
import { hostsIn, variablesNamedIn } from "../registry-settings.ts";
import { filesMatching } from "../search.ts";
import { listTree, type TreeEntry } from "../trees.ts";
import { INSTALL_CONFIG, type Manager, MANAGERS } from "./managers.ts";
import { lifecycleScripts } from "./manifests.ts";
import type { Step } from "./store.ts";

/** What the user's own commit says about installing. */
export interface Recipe {
  readonly manager: Manager | null;
  readonly tree: string;
  readonly entries: readonly TreeEntry[];
  /** The same for any two commits that install the same. */
  readonly key: string;
  /** The parts of the install that may read the project's source. */
  readonly ownSteps: readonly Step[];
  /** The variables that the project's registry settings refer to. */
  readonly variables: NodeJS.ProcessEnv;
  /** The registries that the project's and the user's settings name. */
  readonly registries: readonly string[];
}

export async function readRecipe(
  host: Host,
  git: Git,
  base: string,
  settings: InstallSettings,
): Promise<Recipe> {
  const manager = settings.manager && MANAGERS[settings.manager];
  const [tree, entries] = await Promise.all([host.repository.treeOf(base), listTree(git, base)]);
  const read = async (path: string) => (await host.repository.readFile(base, path)) ?? "";
  const inputs = entries.filter(({ path }) => manager?.manifests.test(path) || INSTALL_CONFIG.test(path));
  const registryFiles = inputs.filter(({ path }) => /(\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml)$/.test(path));
  const registryText = (await Promise.all(registryFiles.map(({ path }) => read(path)))).join("\n");
  const ownSteps = manager ? await findOwnSteps(git, base, manager, settings, read) : [];
  // Saved installs are not synced to disk, so one from before a power cut may be damaged.
  const boot = await readFile("/proc/sys/kernel/random/boot_id", "utf8").catch(() => "");
  const dependsOnSource = !manager || ownSteps.length > 0;
  return {
    manager,
    tree,
    entries,
    key: shortHash([
      settings,
      boot,
      process.version,
      host.sandbox === false,
      dependsOnSource ? tree : inputs,
    ]),
    ownSteps,
    variables: variablesNamedIn(registryText, host.env),
    registries: [...host.registry.hosts, ...hostsIn(registryText)],
  };
}

/** The project's lifecycle scripts, and whatever follows the install in a command such as `npm ci && npm run build`. */
async function findOwnSteps(
  git: Git,
  base: string,
  { runScript }: Manager,
  settings: InstallSettings,
  read: (path: string) => Promise<string>,
): Promise<Step[]> {
  if (!runScript) return [];
  const paths = await filesMatching(git, base, '"((pre|post)?install|prepare)" *:', "**/package.json");
  const top = posix.join(settings.directory, "package.json");
  const hasMembers =
    (await read(top)).includes('"workspaces"') ||
    (await read(posix.join(settings.directory, "pnpm-workspace.yaml"))) !== "";
  const members = hasMembers
    ? paths.filter((path) => path !== top && isWithin(posix.resolve("/", settings.directory), `/${path}`))
    : [];

  const steps: Step[] = [];
  for (const path of [...members, ...paths.filter((other) => other === top)]) {
    for (const name of lifecycleScripts(await read(path)))
      steps.push({ command: `${runScript} ${name}`, directory: posix.dirname(path) });
  }
  const afterwards = /\b(?:npm (?:ci|i|install)|(?:pnpm|bun) (?:i|install)|yarn)\b.*?&&(.+)/s.exec(
    settings.command,
  )?.[1];
  if (afterwards) steps.push({ command: afterwards, directory: settings.directory });
  return settings.command.includes("--ignore-scripts")
    ? steps.filter(({ command }) => command === afterwards)
    : steps;
}
