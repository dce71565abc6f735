import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { isExternal, loginFilesOf } from "../config/external.ts";
import { SECRET_NAME } from "../config/keys.ts";
import type { Settings, WorkspaceSettings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import { openCheckout } from "./checkout.ts";
import { Git } from "./git.ts";
import type { Host } from "./host.ts";
import { tokensIn } from "./logins.ts";
import { claimSlot, projectFolder } from "./pool.ts";
import { readRegistrySettings } from "./registry-settings.ts";
import { probeSandbox } from "./sandbox-probe.ts";
import { findSecrets, isWorthHiding, KEY_VARIABLES, keysIn, passwordIn } from "./secrets.ts";
import { homeOf } from "./toolchains.ts";
import type { Repository, Workspace } from "./types.ts";

export interface WorkspaceOptions {
  readonly repository: Repository;
  /** GREENBRANCH_HOME. */
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly settings: WorkspaceSettings & Partial<Pick<Settings, "agents">>;
  /** Variables that hold keys, beyond the providers' usual ones. */
  readonly secretEnv?: readonly string[];
}

export async function openWorkspace({
  repository,
  home,
  env,
  settings,
  secretEnv = [],
}: WorkspaceOptions): Promise<Workspace> {
  const cacheDirectory = join(projectFolder(home, repository), "cache");
  await mkdir(cacheDirectory, { recursive: true, mode: 0o700 });
  const project = await realpath(projectFolder(home, repository));

  const withheld = [...KEY_VARIABLES, ...secretEnv];
  const keyless = Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name)));
  const registry = await readRegistrySettings(keyless);
  const asked = [...(settings.env ?? []), ...(settings.sandbox ? settings.sandbox.env : [])];
  const passedOn = asked.filter((name) => SECRET_NAME.test(name));
  const logins = Object.values(settings.agents ?? {})
    .filter(isExternal)
    .flatMap((agent) => loginFilesOf(agent).copied);
  const tokens = [
    ...registry.credentials,
    ...asked.flatMap((name) => passwordIn(env[name] ?? "")),
    ...(await tokensIn(homeOf(env), logins)),
  ];
  const keys = [...keysIn(env, [...secretEnv, ...passedOn]), ...tokens.filter(isWorthHiding)];
  const secrets = await findSecrets(new Git(repository.root, keyless), repository.root, keys);
  const host: Host = {
    repository,
    home,
    env: keyless,
    asked,
    sandbox: settings.sandbox,
    registry,
    redactor: secrets.shown,
    installs: join(project, "installs"),
    agentHomes: join(project, "agents"),
  };

  /** The full id of a commit, which is fetched if it is not here. */
  const obtain = async (commit: string): Promise<string> => {
    const here = await repository.resolve(commit);
    if (here) return here;
    if (!settings.remote) {
      throw new SetupError(
        `Commit ${commit} is not in ${repository.root}. Workers with clones of their own need \`remote\` in greenbranch.yaml.`,
      );
    }
    await repository.fetchCommit(settings.remote, commit);
    return commit;
  };

  return {
    repository,
    cacheDirectory,
    redact: (text) => secrets.shown.redact(text),
    keep: (runId, commit) => repository.keep(runId, commit, settings.remote),
    async obtain(commit) {
      await obtain(commit);
    },
    async lease({ signal, ...request }) {
      signal.throwIfAborted();
      if (settings.sandbox) await probeSandbox(keyless);
      const [commit, base] = await Promise.all([obtain(request.commit), obtain(request.base)]);
      const slot = await claimSlot(project);
      try {
        return await openCheckout(host, settings, secrets.committed, slot, { commit, base, signal });
      } catch (error) {
        await slot.release();
        throw error;
      }
    },
  };
}
