import { lstat, mkdir, readdir, rm } from "node:fs/promises";
import { join, posix } from "node:path";
import { SetupError } from "../core/errors.ts";
import { shortHash } from "../core/hash.ts";
import { writeGitDirectory } from "./git-directory.ts";
import { Git } from "./git.ts";
import { ifPresent, isMisspelt, isWithin, remove } from "./paths.ts";
import { listTree, MODE, type TreeEntry } from "./trees.ts";

export interface WorkTreePlace {
  readonly root: string;
  /** Where our index is kept, out of reach of the commands that run in `root`. */
  readonly state: string;
  /** The user's checkout of the same repository, and its `.git`. */
  readonly source: { readonly root: string; readonly commonDirectory: string };
  readonly env: NodeJS.ProcessEnv;
}

/**
 * A folder of files that untrusted commands write to. Git sees it through a directory of our own and the
 * user's objects, so neither a `.git` inside it nor a filter in the user's config is ever consulted.
 */
export class WorkTree {
  readonly root: string;
  readonly git: Git;
  readonly indexFile: string;
  readonly #place: WorkTreePlace;
  #written = "";
  #entries = new Map<string, TreeEntry>();
  #folders = new Set<string>();
  #submodules = new Map<string, WorkTree>();

  constructor(place: WorkTreePlace) {
    this.#place = place;
    this.root = place.root;
    this.indexFile = join(place.state, "index");
    this.git = new Git(place.root, place.env, {
      GIT_DIR: place.state,
      GIT_WORK_TREE: place.root,
      GIT_OBJECT_DIRECTORY: join(place.source.commonDirectory, "objects"),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_COUNT: undefined,
      GIT_CONFIG_PARAMETERS: undefined,
    });
  }

  /** The commit or tree that was last written out. */
  get written(): string {
    return this.#written;
  }

  /** Its entries. */
  get entries(): ReadonlyMap<string, TreeEntry> {
    return this.#entries;
  }

  /** Makes the folder hold the tree's files and, but for the `spared` paths, nothing else. */
  async reset(tree: string, spared: readonly string[]): Promise<void> {
    try {
      await this.#update(tree, spared);
    } catch {
      // A killed git leaves locks, a command may leave unreadable folders, and a partial clone lacks blobs.
      await Promise.all([remove(this.root), remove(this.#place.state), this.#fetchBlobs(tree)]);
      await this.#update(tree, []);
    }
  }

  /** The topmost paths that are no part of the tree. */
  async strays(folder = ""): Promise<string[]> {
    const children = await readdir(join(this.root, folder), { withFileTypes: true });
    const found = await Promise.all(
      children.map(async (child) => {
        const path = posix.join(folder, child.name);
        if (!child.isDirectory()) return this.#entries.has(path) && !this.#folders.has(path) ? [] : [path];
        const submodule = this.#submodules.get(path);
        if (submodule) return (await submodule.strays()).map((inner) => `${path}/${inner}`);
        return this.#folders.has(path) ? this.strays(path) : [path];
      }),
    );
    return found.flat();
  }

  /** Whether the tree has a file or folder at this path. */
  holds(path: string): boolean {
    return this.#entries.has(path) || this.#folders.has(path);
  }

  async #update(tree: string, spared: readonly string[]): Promise<void> {
    await Promise.all([mkdir(this.root, { recursive: true }), writeGitDirectory(this.#place.state, tree)]);
    await rm(`${this.indexFile}.lock`, { force: true });
    const entries = await listTree(this.git, tree);
    const links = entries.filter(({ mode }) => mode === MODE.submodule);
    this.#written = tree;
    this.#entries = new Map(entries.map((entry) => [entry.path, entry]));
    this.#folders = new Set([...foldersOf(this.#entries.keys()), ...links.map(({ path }) => path)]);
    this.#submodules = new Map();
    for (const { path } of links) {
      const submodule = await this.#openSubmodule(path);
      if (submodule) this.#submodules.set(path, submodule);
    }

    // A submodule sweeps its own folder when its turn comes.
    const inSubmodule = (path: string) =>
      [...this.#submodules.keys()].some((folder) => isWithin(folder, posix.dirname(path)));
    const swept = (await this.strays()).filter(
      (path) => (this.holds(path) || !spared.includes(path)) && !inSubmodule(path),
    );
    // Only removing the whole folder gets rid of a file whose name is not UTF-8.
    if (swept.some(isMisspelt)) throw new Error(`Cannot name a file in ${this.root}.`);
    await Promise.all(swept.map((path) => remove(join(this.root, path))));
    await this.git.output(["read-tree", "--reset", "-u", tree]);
    for (const link of links) await this.#fillSubmodule(link, spared);
  }

  /** Undefined if the user has not checked it out either. */
  async #openSubmodule(path: string): Promise<WorkTree | undefined> {
    const { source, state, env } = this.#place;
    const root = join(source.root, path);
    const checkedOut = await ifPresent(lstat(join(root, ".git")));
    const commonDirectory = checkedOut
      ? await new Git(root, env).line(["rev-parse", "--path-format=absolute", "--git-common-dir"])
      : join(source.commonDirectory, "modules", path);
    if (!(await ifPresent(lstat(join(commonDirectory, "objects"))))) return undefined;
    return new WorkTree({
      root: join(this.root, path),
      state: join(state, "modules", shortHash(path)),
      source: { root, commonDirectory },
      env,
    });
  }

  async #fillSubmodule({ path, id }: TreeEntry, spared: readonly string[]): Promise<void> {
    const inside = spared
      .filter((other) => isWithin(path, other))
      .map((other) => posix.relative(path, other));
    try {
      await this.#submodules.get(path)?.reset(id, inside);
    } catch (cause) {
      throw new SetupError(
        `Submodule ${path} lacks commit ${id}. Run \`git submodule update --init --recursive\`.`,
        { cause },
      );
    }
  }

  /** A diff from nothing makes a partial clone fetch every blob in one request. */
  async #fetchBlobs(tree: string): Promise<void> {
    const git = new Git(this.#place.source.root, this.#place.env);
    const empty = await git.line(["hash-object", "-t", "tree", "--stdin"]);
    await git.attempt(["diff-tree", "-r", "--shortstat", empty, tree]);
  }
}

function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (
      let folder = posix.dirname(path);
      folder !== "." && !folders.has(folder);
      folder = posix.dirname(folder)
    ) {
      folders.add(folder);
    }
  }
  return folders;
}
