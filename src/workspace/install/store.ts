import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { shortHash } from "../../core/hash.ts";
import { whileLocked } from "../lock.ts";
import { hasCode, ifPresent, remove, systemTool } from "../paths.ts";

/** What an install added to a checkout. */
export interface Installed {
  /** The folder in the store that holds a clean copy. */
  readonly name: string;
  /** The topmost paths that it added, relative to the checkout. */
  readonly roots: readonly string[];
  /** The commands that regenerate its output from the project's source, and work without a network. */
  readonly refresh: readonly Step[];
}

export interface Step {
  readonly command: string;
  readonly directory: string;
}

/** Beyond this many, saved installs that have not been used for a while are deleted. */
const MAX_SAVED = 6;
const IN_USE_MS = 10 * 60_000;

/** Clean copies of installs, which no command can reach, as one checkout sees them. */
export class InstallStore {
  readonly #folder: string;
  readonly #root: string;

  constructor(folder: string, root: string) {
    this.#folder = folder;
    this.#root = root;
  }

  async find(key: string): Promise<Installed | undefined> {
    for (const name of [key, this.#ownName(key)]) {
      const text = await ifPresent(readFile(join(this.#folder, name, "installed.json"), "utf8"));
      if (text === undefined) continue;
      await ifPresent(utimes(join(this.#folder, name), new Date(), new Date()));
      const installed: Installed = JSON.parse(text);
      return installed;
    }
    return undefined;
  }

  /** Copies the roots out of the checkout first, so that `findRefresh` is free to change them. */
  async save(
    key: string,
    roots: readonly string[],
    findRefresh: () => Promise<readonly Step[]>,
  ): Promise<Installed> {
    const draft = join(this.#folder, randomUUID());
    await mkdir(draft, { recursive: true });
    try {
      const [tied] = await Promise.all([
        this.#mentionsCheckout(roots),
        copy(this.#root, join(draft, "files"), roots),
      ]);
      const installed = { name: tied ? this.#ownName(key) : key, roots, refresh: await findRefresh() };
      await writeFile(join(draft, "installed.json"), JSON.stringify(installed));
      await this.#evict();
      await this.#discard(installed.name);
      await rename(draft, join(this.#folder, installed.name)).catch((error: unknown) => {
        if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
      });
      return installed;
    } finally {
      await remove(draft);
    }
  }

  /** Copies paths back into the checkout. If that fails, the saved install is of no more use and is dropped. */
  async restore({ name }: Installed, paths: readonly string[]): Promise<boolean> {
    const saved = join(this.#folder, name);
    try {
      await copy(join(saved, "files"), this.#root, paths);
      // It may have been evicted while we read it.
      return existsSync(saved);
    } catch {
      await this.#discard(name);
      return false;
    }
  }

  /** Keeps checkouts from all installing the same thing at once. Only speed depends on it. */
  async exclusively<T>(key: string, signal: AbortSignal, action: () => Promise<T>): Promise<T> {
    await mkdir(this.#folder, { recursive: true });
    return whileLocked(join(this.#folder, key), signal, action);
  }

  #ownName(key: string): string {
    return `${key}-${shortHash(this.#root)}`;
  }

  /** A virtualenv or a pnpm install holds its own absolute path, and would not work as a copy elsewhere. */
  async #mentionsCheckout(roots: readonly string[]): Promise<boolean> {
    if (roots.length === 0) return false;
    const paths = roots.map((root) => join(this.#root, root));
    const pattern = `${this.#root.replace(/[\\*?[]/g, "\\$&")}*`;
    if ((await systemTool("find", [...paths, "-lname", pattern, "-print", "-quit"])) !== "") return true;
    return systemTool("grep", ["-rqF", "-e", this.#root, "--", ...paths]).then(
      () => true,
      (error: unknown) => !hasCode(error, 1),
    );
  }

  async #evict(): Promise<void> {
    const saved = await Promise.all(
      (await readdir(this.#folder)).map(async (name) => ({
        name,
        usedAt: (await ifPresent(stat(join(this.#folder, name))))?.mtimeMs ?? 0,
      })),
    );
    const older = saved.sort((a, b) => b.usedAt - a.usedAt).slice(MAX_SAVED);
    for (const [index, { name, usedAt }] of older.entries()) {
      if (Date.now() - usedAt > IN_USE_MS || index >= 2 * MAX_SAVED) await this.#discard(name);
    }
  }

  /** Renamed first, so that nobody finds half of it. */
  async #discard(name: string): Promise<void> {
    const trash = join(this.#folder, randomUUID());
    await ifPresent(rename(join(this.#folder, name), trash));
    await remove(trash);
  }
}

/** `cp` is several times quicker than Node's own, and shares blocks where the file system can. */
async function copy(from: string, to: string, paths: readonly string[]): Promise<void> {
  const clone = process.platform === "darwin" ? ["-c"] : [];
  for (const path of paths) {
    await mkdir(dirname(join(to, path)), { recursive: true });
    await systemTool("cp", ["-RPp", ...clone, join(from, path), join(to, path)]);
  }
}
