import { join, posix } from "node:path";
import type { InstallSettings } from "../../config/settings.ts";
import { LOCK_FILES } from "../ignored.ts";
import { digest } from "../paths.ts";
import { refusal } from "../process.ts";
import type { Host, Shell } from "../shell.ts";
import { SnapshotTooLargeError } from "../snapshot.ts";
import { listTree, MODE, type TreeEntry } from "../trees.ts";
import type { CommandResult } from "../types.ts";
import type { WorkTree } from "../work-tree.ts";
import { differingPaths, objectionTo, readChanges, updateCommand, withRequirements } from "./change.ts";
import type { InstalledFiles } from "./installed-files.ts";
import { type Manager, MANAGERS, managerVariables, NO_SCRIPTS } from "./managers.ts";
import { type Recipe, readRecipe } from "./recipe.ts";
import { type Installed, InstallStore, type Step } from "./store.ts";

/** The checkout, as an install needs it. */
export interface Site {
  readonly host: Host;
  readonly tree: WorkTree;
  readonly files: InstalledFiles;
  readonly shell: Shell;
  readonly base: string;
  readonly signal: AbortSignal;
  /** Puts a tree in the folder in place of all but the installed files. */
  show(tree: string): Promise<void>;
  /** The tree of the folder's files, with only the changes to `wanted` paths if that is given. */
  capture(wanted?: (path: string) => boolean): Promise<string>;
}

/** One call's progress. While a package manager runs, the folder shows something other than `tree`. */
interface Job {
  readonly recipe: Recipe;
  tree: string;
  displaced: boolean;
  last: CommandResult | null;
}

/**
 * Installs get the network and the user's credentials, so they never run on an agent's files. The base is
 * installed as the user wrote it; changed manifests are then laid over it and installed without scripts.
 */
export class Installer {
  readonly #site: Site;
  readonly #settings: InstallSettings;
  readonly #manager: Manager | undefined;
  readonly #store: InstallStore;
  #recipe: Promise<Recipe> | undefined;

  constructor(site: Site, settings: InstallSettings) {
    this.#site = site;
    this.#settings = settings;
    this.#manager = settings.manager ? MANAGERS[settings.manager] : undefined;
    this.#store = new InstallStore(join(site.host.installs, "saved"), site.tree.root);
  }

  async install(): Promise<CommandResult | null> {
    try {
      return await this.#work((job) => this.#bringUpToDate(job));
    } catch (error) {
      // The next command may be the one that deletes the excess.
      if (error instanceof SnapshotTooLargeError) return refusal(error.message);
      throw error;
    }
  }

  async add(names: readonly string[], directory: string): Promise<CommandResult> {
    const manager = this.#manager;
    if (!manager)
      return refusal("No package manager is known for this project, so packages cannot be added.");
    const invalid = names.find((name) => name.length > 214 || !manager.packageName.test(name));
    if (invalid !== undefined)
      return refusal(`${JSON.stringify(invalid)} is not the name of a package in the registry.`);
    const result = await this.#work(async (job) => {
      const before = job.tree;
      if (names.length > 0) await this.#record(job, manager, names, directory);
      const installed = failed(job) ? undefined : await this.#bringUpToDate(job);
      if (installed) return installed;
      // Packages that cannot be added leave the checkout as it was.
      job.tree = before;
      const failure = job.last;
      job.last = null;
      await this.#bringUpToDate(job);
      job.last = failure;
      return undefined;
    });
    return result ?? { ...refusal("Nothing to install."), exitCode: 0 };
  }

  async #work(action: (job: Job) => Promise<Installed | undefined>): Promise<CommandResult | null> {
    const { host, tree, base } = this.#site;
    this.#recipe ??= readRecipe(host, tree.git, base, this.#settings);
    const [recipe, current] = await Promise.all([this.#recipe, this.#site.capture()]);
    const job: Job = { recipe, tree: current, displaced: false, last: null };
    let installed: Installed | undefined;
    try {
      installed = await action(job);
    } finally {
      if (job.displaced) await this.#site.show(job.tree);
    }
    // What the base's own scripts generated describes the base's source.
    for (const step of job.tree === recipe.tree ? [] : (installed?.refresh ?? [])) {
      job.last = await this.#runOffline(step);
      if (failed(job)) break;
    }
    return job.last;
  }

  async #bringUpToDate(job: Job): Promise<Installed | undefined> {
    const entries = await listTree(this.#site.tree.git, job.tree);
    const manager = this.#manager;
    if (!manager || differingPaths(job.recipe.entries, entries, manager.manifests).length === 0)
      return this.#installBase(job);
    return (await this.#reuse(changeKey(job.recipe, manager, entries))) ?? this.#installChange(job, manager);
  }

  async #installBase(job: Job): Promise<Installed | undefined> {
    const { files, signal } = this.#site;
    const { key, tree, ownSteps } = job.recipe;
    const install = async () => {
      if (await this.#store.find(key)) return undefined;
      await files.forget();
      await this.#display(job, tree);
      if (
        !(await this.#runInstaller(job, ["/bin/sh", "-c", this.#settings.command], this.#settings.directory))
      )
        return undefined;
      return this.#save(key, () => this.#workingOffline(ownSteps));
    };
    for (;;) {
      const saved = await this.#reuse(key);
      if (saved) return saved;
      const made = await this.#store.exclusively(key, signal, install);
      if (failed(job)) return undefined;
      // Another checkout has made it while we waited.
      if (!made) continue;
      // Trying the project's own steps may have changed the files, so then they are copied back.
      if (ownSteps.length === 0) await files.adopt(made);
      else if (!(await files.match(made, this.#store)))
        throw new Error("The installed files could not be copied. Is the disk full?");
      return made;
    }
  }

  async #installChange(job: Job, manager: Manager): Promise<Installed | undefined> {
    const staged = await this.#stage(job, manager);
    if (!staged) return undefined;
    const command = await updateCommand(manager, staged.changes);
    if (!command) return staged.onBase;
    if (!(await this.#runOnManifests(job, manager, command, this.#settings.directory))) {
      // The agent that must mend the manifest still needs its tools.
      await this.#reuse(job.recipe.key);
      return undefined;
    }
    const key = changeKey(job.recipe, manager, await listTree(this.#site.tree.git, job.tree));
    const installed = await this.#save(key, async () => staged.onBase.refresh);
    await this.#site.files.adopt(installed);
    return installed;
  }

  /** Writes the packages into the manifest. */
  async #record(job: Job, manager: Manager, names: readonly string[], directory: string): Promise<void> {
    if (manager !== MANAGERS.pip) {
      if (await this.#stage(job, manager))
        await this.#runOnManifests(job, manager, [...manager.add, ...names], directory);
      return;
    }
    const edited = await withRequirements(this.#site.host.repository, job.tree, directory, names);
    if (edited) await this.#display(job, (job.tree = edited));
    else job.last = refusal("There is no requirements.txt to add to. List the packages in pyproject.toml.");
  }

  /** Shows the base, installed, with the job's manifests laid over it. */
  async #stage(job: Job, manager: Manager) {
    const { repository } = this.#site.host;
    const { recipe } = job;
    const entries = await listTree(this.#site.tree.git, job.tree);
    const manifests = differingPaths(recipe.entries, entries, manager.manifests);
    const changes = await readChanges(repository, recipe.tree, job.tree, manifests);
    const laidOver = [...manifests, ...differingPaths(recipe.entries, entries, manager.sources)];
    // Through a link, the package manager would read the user's registry settings and might quote them.
    const link = entries.find(({ mode, path }) => mode === MODE.symlink && laidOver.includes(path));
    const objection = link
      ? `${link.path} is a symlink. Make it an ordinary file.`
      : objectionTo(changes, recipe.registries);
    if (objection) {
      await this.#installBase(job);
      job.last = refusal(objection);
      return undefined;
    }

    await this.#display(job, recipe.tree);
    const onBase = await this.#installBase(job);
    if (!onBase) return undefined;
    await this.#display(job, await repository.takePaths(recipe.tree, job.tree, laidOver));
    return { changes, onBase };
  }

  /** Runs the package manager without scripts, and takes its edits to the manifests into the job's tree. */
  async #runOnManifests(
    job: Job,
    { manifests }: Manager,
    argv: readonly string[],
    directory: string,
  ): Promise<boolean> {
    const { host, tree, files } = this.#site;
    await files.forget();
    if (!(await this.#runInstaller(job, argv, directory, NO_SCRIPTS))) return false;
    const captured = await this.#site.capture((path) => manifests.test(path));
    const edited = differingPaths([...tree.entries.values()], await listTree(tree.git, captured), manifests);
    job.tree = await host.repository.takePaths(job.tree, captured, edited);
    return true;
  }

  async #reuse(key: string): Promise<Installed | undefined> {
    const saved = await this.#store.find(key);
    return saved && (await this.#site.files.match(saved, this.#store)) ? saved : undefined;
  }

  async #save(key: string, findRefresh: () => Promise<readonly Step[]>): Promise<Installed> {
    const isProduct = (path: string) =>
      path !== ".git" && !LOCK_FILES.includes(posix.basename(path)) && !this.#manager?.manifests.test(path);
    return this.#store.save(key, (await this.#site.tree.strays()).filter(isProduct), findRefresh);
  }

  async #workingOffline(steps: readonly Step[]): Promise<Step[]> {
    const working: Step[] = [];
    for (const step of steps) if ((await this.#runOffline(step)).exitCode === 0) working.push(step);
    return working;
  }

  #runOffline({ command, directory }: Step): Promise<CommandResult> {
    return this.#site.shell.run(command, directory, {});
  }

  async #runInstaller(
    job: Job,
    argv: readonly string[],
    directory: string,
    extra: NodeJS.ProcessEnv = {},
  ): Promise<boolean> {
    const { host, shell } = this.#site;
    const variables = managerVariables(this.#settings.manager, join(host.installs, "home", "pnpm-store"));
    job.last = await shell.runInstaller(argv, directory, { ...job.recipe.variables, ...variables, ...extra });
    return !failed(job);
  }

  async #display(job: Job, tree: string): Promise<void> {
    job.displaced = true;
    await this.#site.show(tree);
  }
}

function failed({ last }: Job): boolean {
  return last !== null && last.exitCode !== 0;
}

function changeKey(recipe: Recipe, { manifests }: Manager, entries: readonly TreeEntry[]): string {
  return digest(
    recipe.key,
    entries.filter(({ path }) => manifests.test(path)),
  );
}
