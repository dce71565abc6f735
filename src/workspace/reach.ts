import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { furnishInstallHome, furnishScratchHome } from "./homes.ts";
import type { Host } from "./host.ts";
import { remove } from "./paths.ts";
import { sharedRegistryFiles } from "./registry-settings.ts";
import type { Confinement } from "./sandbox-rules.ts";
import { sandboxPrefix } from "./sandbox.ts";
import { findToolchains, homeOf } from "./toolchains.ts";
import type { AgentLaunch } from "./types.ts";
import { allowedVariables, folderVariables, proxyVariables } from "./variables.ts";

/** The folders of one checkout. */
export interface Folders {
  readonly root: string;
  readonly scratch: string;
  /** The git objects that the checkout's `.git` borrows. */
  readonly objects: readonly string[];
}

/** What one kind of command can get at. */
export interface Reach {
  /** The words that go before the command to confine it. */
  readonly prefix: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  /** Whether the command has a process namespace of its own. */
  readonly isContained: boolean;
}

/** Coding CLIs file a conversation under its folder, and each attempt leases another. */
const AGENT_DIRECTORY = "/greenbranch/checkout";

/** For gates and `run_command`: no credentials, and no write that outlasts the lease. */
export async function ordinaryReach(host: Host, folders: Folders): Promise<Reach> {
  const { env, sandbox } = host;
  if (!sandbox) return unconfined(host, { ...folderVariables(host), ...proxyVariables(host) });
  const home = join(folders.scratch, "home");
  const shown = await shownPaths(host);
  await remove(home);
  await furnishScratchHome(home, env, shown, installHome(host));
  return confined(host, folders, home, sandbox.network ? proxyVariables(host) : {}, {
    readable: [...shown, installHome(host)],
    hidden: sharedRegistryFiles(env),
    network: sandbox.network,
  });
}

/** For package managers: the network, the user's registry settings and the lasting cache. */
export async function installerReach(host: Host, folders: Folders): Promise<Reach> {
  const { env, sandbox, registry } = host;
  if (!sandbox) {
    const npm_config_userconfig = registry.files.get(".npmrc");
    return unconfined(host, { ...folderVariables(host), ...registry.variables, npm_config_userconfig });
  }
  const home = installHome(host);
  const shown = await shownPaths(host);
  await furnishInstallHome(home, env, shown, registry);
  const variables = { ...registry.variables, npm_config_cache: join(home, ".npm") };
  return confined(host, folders, home, variables, {
    readable: [...shown, ...registry.files.values(), ...registry.paths, ...sharedRegistryFiles(env)],
    hidden: [],
    network: true,
  });
}

/** For external agents: the network and a home that lasts. `directory` is the checkout's root as they see it. */
export async function agentReach(
  host: Host,
  folders: Folders,
  home: string,
  agent: AgentLaunch,
): Promise<Reach & { readonly directory: string }> {
  const { env, sandbox } = host;
  const { root } = folders;
  const shown = await shownPaths(host);
  await furnishScratchHome(home, env, shown, installHome(host));
  const variables = { ...proxyVariables(host), ...agent.env, HOME: home };
  if (!sandbox) return { ...unconfined(host, variables), directory: root };
  const alias = process.platform === "linux" ? { path: AGENT_DIRECTORY, source: root } : undefined;
  const reach = await confined(host, folders, home, variables, {
    readable: [...shown, ...agent.readable, installHome(host)],
    hidden: sharedRegistryFiles(env),
    network: true,
    alias,
  });
  return { ...reach, directory: alias?.path ?? root };
}

export function installHome({ installs }: Host): string {
  return join(installs, "home");
}

function unconfined(host: Host, variables: NodeJS.ProcessEnv): Reach {
  return { prefix: [], env: { ...allowedVariables(host), ...variables }, isContained: false };
}

async function confined(
  host: Host,
  { root, scratch, objects }: Folders,
  home: string,
  variables: NodeJS.ProcessEnv,
  own: Omit<Confinement, "writable">,
): Promise<Reach> {
  const { env, repository } = host;
  const temporary = join(scratch, home === installHome(host) ? "install-tmp" : "tmp");
  await mkdir(temporary, { recursive: true });
  const usersOwn = [homeOf(env), repository.root, repository.commonDirectory, host.home];
  const confinement = {
    ...own,
    writable: [root, home, temporary],
    readable: [...own.readable, ...objects],
    hidden: [...own.hidden, ...configuredPaths(host, "hide"), ...usersOwn],
  };
  // On Linux each command has a /tmp of its own, whose short path suits sockets.
  const TMPDIR = process.platform === "linux" ? "/tmp" : temporary;
  return {
    prefix: await sandboxPrefix(confinement, env),
    env: { ...allowedVariables(host), HOME: home, TMPDIR, ...variables },
    isContained: process.platform === "linux",
  };
}

async function shownPaths(host: Host): Promise<string[]> {
  return [...(await findToolchains(host.env)), ...configuredPaths(host, "read")];
}

/** These may start at the home folder or the repository. */
function configuredPaths({ env, repository, sandbox }: Host, list: "read" | "hide"): string[] {
  const expand = (path: string) => path.replace(/^~(?=\/|$)/, () => homeOf(env));
  return ((sandbox && sandbox[list]) || []).map((path) => resolve(repository.root, expand(path)));
}
