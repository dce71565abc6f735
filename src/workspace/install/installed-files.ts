import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hasRealParents, ifPresent, remove } from "../paths.ts";
import type { WorkTree } from "../work-tree.ts";
import { compareStamps, type Stamps, takeStamps } from "./stamps.ts";
import type { Installed, InstallStore } from "./store.ts";

/** Past this many, one copy of everything is quicker than a copy of each. */
const MAX_REPAIRS = 50;

interface Present {
  readonly name: string;
  readonly roots: readonly string[];
}

/** The files that an install put in one checkout. The record of them lies where no command can reach. */
export class InstalledFiles {
  readonly #tree: WorkTree;
  readonly #recordFile: string;
  readonly #stampsFile: string;
  #record: Present | undefined;

  private constructor(tree: WorkTree, folder: string) {
    this.#tree = tree;
    this.#recordFile = join(folder, "installed.json");
    this.#stampsFile = join(folder, "stamps.json");
  }

  static async open(tree: WorkTree, folder: string): Promise<InstalledFiles> {
    const files = new InstalledFiles(tree, folder);
    const text = await ifPresent(readFile(files.#recordFile, "utf8"));
    files.#record = text ? JSON.parse(text) : undefined;
    return files;
  }

  get roots(): readonly string[] {
    return this.#record?.roots ?? [];
  }

  /** Makes the files exactly those of a saved install, copying only what differs. False if it is gone. */
  async match(installed: Installed, store: InstallStore): Promise<boolean> {
    const roots = await this.#placeable(installed.roots);
    const repairs = await this.#sweep(installed, roots);
    if (repairs?.length === 0) return true;

    const whole = repairs === undefined || repairs.length > MAX_REPAIRS;
    const outdated = whole ? await this.#placeable([...new Set([...this.roots, ...roots])]) : repairs;
    await this.forget();
    for (const path of outdated) await remove(join(this.#tree.root, path));
    if (!(await store.restore(installed, whole ? roots : repairs))) return false;
    await this.adopt({ name: installed.name, roots });
    return true;
  }

  /** Takes the files as they are now for the install's own. */
  async adopt({ name, roots }: Present): Promise<void> {
    await writeFile(this.#stampsFile, JSON.stringify([...(await takeStamps(this.#tree.root, roots))]), {
      flush: true,
    });
    this.#record = { name, roots };
    await writeFile(`${this.#recordFile}.new`, JSON.stringify(this.#record));
    await rename(`${this.#recordFile}.new`, this.#recordFile);
  }

  async forget(): Promise<void> {
    this.#record = undefined;
    await rm(this.#recordFile, { force: true });
  }

  /** Deletes what has been added, and returns what needs restoring. Undefined if another install is here. */
  async #sweep({ name }: Installed, roots: readonly string[]): Promise<string[] | undefined> {
    if (this.#record?.name !== name || roots.join("\0") !== this.roots.join("\0")) return undefined;
    const before: Stamps = new Map(JSON.parse(await readFile(this.#stampsFile, "utf8")));
    const { extra, damaged } = compareStamps(
      before,
      await takeStamps(this.#tree.root, roots, { known: before }),
    );
    await Promise.all(extra.map((path) => remove(join(this.#tree.root, path))));
    return damaged;
  }

  /** A commit may since have put its own file at a root, or a symlink above it. */
  async #placeable(roots: readonly string[]): Promise<string[]> {
    const safe = await Promise.all(roots.map((root) => hasRealParents(this.#tree.root, root)));
    return roots.filter((root, index) => safe[index] && !this.#tree.holds(root));
  }
}
