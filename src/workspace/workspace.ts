import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { isExternal } from "../config/external.ts";
import type { Settings, WorkspaceSettings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import { openCheckout } from "./checkout.ts";
import { findCredentials } from "./credentials.ts";
import type { Host } from "./host.ts";
import { claimSlot, projectFolder } from "./pool.ts";
import { probeSandbox } from "./sandbox-probe.ts";
import type { Repository, Workspace } from "./types.ts";

export interface WorkspaceOptions {
  readonly repository: Repository;
  /** GREENBRANCH_HOME. */
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly settings: WorkspaceSettings & Partial<Pick<Settings, "agents">>;
  /** Variables that hold keys, beyond the providers' usual ones. */
  readonly secretEnv?: readonly string[];
  /** The commits that the work starts from. What their files hold is left in them. Default: the user's HEAD. */
  readonly origins?: readonly string[];
}

export async function openWorkspace({
  repository,
  home,
  env,
  settings,
  secretEnv = [],
  origins = [],
}: WorkspaceOptions): Promise<Workspace> {
  const cacheDirectory = join(projectFolder(home, repository), "cache");
  await mkdir(cacheDirectory, { recursive: true, mode: 0o700 });
  const project = await realpath(projectFolder(home, repository));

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

  const externalAgents = Object.values(settings.agents ?? {}).filter(isExternal);
  const clues = { ...settings, secretEnv, externalAgents };
  for (const origin of origins) await obtain(origin);
  const { keyless, asked, registry, secrets } = await findCredentials(repository.root, env, clues, origins);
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
