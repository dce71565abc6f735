import { refusal } from "../process.ts";
import { SnapshotTooLargeError } from "../snapshot.ts";
import type { CommandResult } from "../types.ts";
import { installBase } from "./base.ts";
import { differingPaths } from "./change.ts";
import { Job, type Site } from "./job.ts";
import { MANAGERS } from "./managers.ts";
import { addToManifest, installOverBase } from "./overlay.ts";
import { type Recipe, readRecipe } from "./recipe.ts";
import type { Installed } from "./store.ts";

/** npm's limit. */
const MAX_NAME_LENGTH = 214;

/**
 * Installs get the network and the user's credentials, so they never run on an agent's files. The base is
 * installed as the user wrote it; changed manifests are then laid over it and installed without scripts.
 */
export class Installer {
  readonly #site: Site;
  #recipe: Promise<Recipe> | undefined;

  constructor(site: Site) {
    this.#site = site;
  }

  async install(): Promise<CommandResult | null> {
    try {
      return await this.#inJob(bringUpToDate);
    } catch (error) {
      // The next command may be the one that deletes the excess.
      if (error instanceof SnapshotTooLargeError) return refusal(error.message);
      throw error;
    }
  }

  async add(names: readonly string[], directory: string): Promise<CommandResult> {
    const { settings } = this.#site;
    const manager = settings.manager && MANAGERS[settings.manager];
    if (!manager)
      return refusal("No package manager is known for this project, so packages cannot be added.");
    const invalid = names.find((name) => name.length > MAX_NAME_LENGTH || !manager.packageName.test(name));
    if (invalid !== undefined)
      return refusal(`${JSON.stringify(invalid)} is not the name of a package in the registry.`);
    const result = await this.#inJob(async (job) => {
      const before = job.tree;
      await addToManifest(job, manager, names, directory);
      const installed = job.failed ? undefined : await bringUpToDate(job);
      if (!installed) await revert(job, before);
      return installed;
    });
    return result ?? { ...refusal("Nothing to install."), exitCode: 0 };
  }

  async #inJob(action: (job: Job) => Promise<Installed | undefined>): Promise<CommandResult | null> {
    const { host, tree, base, settings } = this.#site;
    this.#recipe ??= readRecipe(host, tree.git, base, settings);
    const [recipe, current] = await Promise.all([this.#recipe, this.#site.capture()]);
    const job = new Job(this.#site, recipe, current);
    const installed = await action(job).finally(() => job.putBack());
    // What the base's own scripts generated describes the base's source.
    for (const step of job.tree === recipe.tree ? [] : (installed?.refresh ?? [])) {
      job.last = await job.runAsGate(step);
      if (job.failed) break;
    }
    return job.last;
  }
}

async function bringUpToDate(job: Job): Promise<Installed | undefined> {
  const { manager, entries } = job.recipe;
  const changed = manager && differingPaths(entries, await job.entries(), manager.manifests).length > 0;
  return changed ? installOverBase(job, manager) : installBase(job);
}

/** Leaves the checkout as it was, and the failure as the job's result. */
async function revert(job: Job, tree: string): Promise<void> {
  const failure = job.last;
  job.tree = tree;
  job.last = null;
  await bringUpToDate(job);
  job.last = failure;
}
