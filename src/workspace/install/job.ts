import { join, posix } from "node:path";
import type { InstallSettings } from "../../config/settings.ts";
import type { Host } from "../host.ts";
import { LOCK_FILES } from "../ignored.ts";
import { installHome } from "../reach.ts";
import { INSTALL_TIMEOUT_MS, type Shell } from "../shell.ts";
import { listTree, type TreeEntry } from "../trees.ts";
import type { CommandResult } from "../types.ts";
import type { WorkTree } from "../work-tree.ts";
import type { InstalledFiles } from "./installed-files.ts";
import { managerVariables } from "./managers.ts";
import type { Recipe } from "./recipe.ts";
import { type Installed, InstallStore, type Step } from "./store.ts";

/** The checkout, as an install needs it. */
export interface Site {
  readonly host: Host;
  readonly settings: InstallSettings;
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

/** One request to install. The checkout's own files are set aside while a package manager runs. */
export class Job {
  readonly site: Site;
  readonly recipe: Recipe;
  readonly store: InstallStore;
  /** The checkout's own files, as they are to be put back. */
  tree: string;
  /** The result of the last command, which is the job's. */
  last: CommandResult | null = null;
  #setAside = false;

  constructor(site: Site, recipe: Recipe, tree: string) {
    this.site = site;
    this.recipe = recipe;
    this.store = new InstallStore(join(site.host.installs, "saved"), site.tree.root);
    this.tree = tree;
  }

  get failed(): boolean {
    return this.last !== null && this.last.exitCode !== 0;
  }

  entries(): Promise<TreeEntry[]> {
    return listTree(this.site.tree.git, this.tree);
  }

  async showInstead(tree: string): Promise<void> {
    this.#setAside = true;
    await this.site.show(tree);
  }

  async putBack(): Promise<void> {
    if (this.#setAside) await this.site.show(this.tree);
  }

  /** False if it fails. */
  async runInstaller(
    argv: readonly string[],
    directory: string,
    extra?: NodeJS.ProcessEnv,
  ): Promise<boolean> {
    const { host, settings, shell } = this.site;
    const variables = managerVariables(settings.manager, join(installHome(host), "pnpm-store"));
    this.last = await shell.runInstaller(argv, directory, {
      ...this.recipe.variables,
      ...variables,
      ...extra,
    });
    return !this.failed;
  }

  runAsGate({ command, directory }: Step): Promise<CommandResult> {
    return this.site.shell.run(command, directory, INSTALL_TIMEOUT_MS);
  }

  /** Gives the checkout the files of a saved install, if there is one. */
  async reuse(key: string): Promise<Installed | undefined> {
    const saved = await this.store.find(key);
    return saved && (await this.site.files.match(saved, this.store)) ? saved : undefined;
  }

  /** Saves what an installer has added to the folder. */
  async save(key: string, findRefresh: () => Promise<readonly Step[]>): Promise<Installed> {
    const manifests = this.recipe.manager?.manifests;
    const isProduct = (path: string) =>
      path !== ".git" && !LOCK_FILES.includes(posix.basename(path)) && !manifests?.test(path);
    return this.store.save(key, (await this.site.tree.strays()).filter(isProduct), findRefresh);
  }
}
