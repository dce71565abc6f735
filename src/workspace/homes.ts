import { existsSync } from "node:fs";
import { lstat, mkdir, readdir, readFile, readlink, symlink, utimes, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { hasCode, hasRealParents, ifPresent, isWithin, remove } from "./paths.ts";
import { cargoHome, type RegistrySettings } from "./registry-settings.ts";
import { DOWNLOADS, homeOf } from "./toolchains.ts";

/** Packages that stay where they were downloaded, and that builds read from there. */
const PACKAGE_CACHES = [".cargo/registry", ".cargo/git", "go/pkg/mod", ".yarn/berry/cache"];

const AGENT_HOME_LIFE_MS = 7 * 86_400_000;

/** An external agent's home. Those that have been idle for a week are cleared away. */
export async function openAgentHome(homes: string, name: string): Promise<string> {
  const folder = join(homes, name);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await utimes(folder, new Date(), new Date());
  for (const other of await readdir(homes)) {
    const stats = await ifPresent(lstat(join(homes, other)));
    if (stats && Date.now() - stats.mtimeMs > AGENT_HOME_LIFE_MS) await remove(join(homes, other));
  }
  return folder;
}

/** The home folder of installs. It lasts, and so is their cache. */
export async function furnishInstallHome(
  folder: string,
  env: NodeJS.ProcessEnv,
  shown: readonly string[],
  registry: RegistrySettings,
): Promise<void> {
  // Installs must be able to add to these, and the user's own are read-only.
  const links = [...linksInto(homeOf(env), shown)].filter(
    ([name]) => !holdsAny(name, [...DOWNLOADS, ...PACKAGE_CACHES]),
  );
  await addLinks(folder, new Map([...links, ...registry.files]));
}

/** A home folder for gates and agents, in which tools find their toolchains and packages. */
export async function furnishScratchHome(
  folder: string,
  env: NodeJS.ProcessEnv,
  shown: readonly string[],
  installHome: string,
): Promise<void> {
  const downloaded = linksInto(
    installHome,
    [...DOWNLOADS, ...PACKAGE_CACHES].map((name) => join(installHome, name)),
  );
  const usersOwn = [...linksInto(homeOf(env), shown)].filter(
    ([name]) => !holdsAny(name, [...downloaded.keys()]),
  );
  await addLinks(folder, new Map([...usersOwn, ...downloaded]));
  await makeParents(folder, ".cargo/config.toml");

  // Cargo files its downloads under the registry that its config names.
  const cargoConfig = await ifPresent(readFile(join(cargoHome(env), "config.toml"), "utf8"));
  if (cargoConfig !== undefined && (await hasRealParents(folder, ".cargo/config.toml"))) {
    const { parse, stringify } = await import("smol-toml");
    const withoutCredentials = JSON.stringify(parse(cargoConfig), (key, value: unknown) =>
      ["token", "secret-key", "proxy", "env"].includes(key) ? undefined : value,
    );
    await remove(join(folder, ".cargo/config.toml"));
    await writeFile(join(folder, ".cargo/config.toml"), stringify(JSON.parse(withoutCredentials)));
  }
}

function holdsAny(folder: string, paths: readonly string[]): boolean {
  return paths.some((path) => isWithin(folder, path));
}

function linksInto(home: string, paths: readonly string[]): Map<string, string> {
  const inside = paths.filter((path) => path !== home && isWithin(home, path) && existsSync(path));
  return new Map(inside.map((path) => [relative(home, path), path]));
}

async function addLinks(folder: string, links: ReadonlyMap<string, string>): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, target] of [...links].sort(([a], [b]) => a.length - b.length)) {
    if (!existsSync(target) || !(await makeParents(folder, name))) continue;
    const link = join(folder, name);
    if ((await readlink(link).catch(() => undefined)) === target) continue;
    await remove(link);
    await symlink(target, link).catch(unlessExists);
  }
}

/** Makes the folders above `name`. False if a link is in the way, through which we would be writing to the user's own folders. */
export async function makeParents(folder: string, name: string): Promise<boolean> {
  const parent = dirname(name);
  if (parent === ".") return true;
  if (!(await makeParents(folder, parent))) return false;
  await mkdir(join(folder, parent)).catch(unlessExists);
  return hasRealParents(folder, name);
}

function unlessExists(error: unknown): void {
  if (!hasCode(error, "EEXIST")) throw error;
}
