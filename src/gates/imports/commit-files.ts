import { posix } from "node:path";
import ignore from "ignore";
import pLimit from "p-limit";
import { parseOrEmpty, type Table } from "../../config/manifest.ts";
import { foldersUpFrom } from "../../config/project.ts";
import type { Repository } from "../../workspace/types.ts";

const PARALLEL_READS = 8;

/** The files of one commit, each read at most once. */
export class CommitFiles {
  readonly paths: ReadonlySet<string>;
  readonly #repository: Repository;
  readonly #commit: string;
  readonly #limit = pLimit(PARALLEL_READS);
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #rules = new Map<string, ignore.Ignore>();

  private constructor(repository: Repository, commit: string, paths: readonly string[]) {
    this.#repository = repository;
    this.#commit = commit;
    this.paths = new Set(paths);
  }

  static async of(repository: Repository, commit: string): Promise<CommitFiles> {
    return new CommitFiles(repository, commit, await repository.listFiles(commit));
  }

  /** The files that hold any of the texts. */
  holding(texts: readonly string[]): Promise<string[]> {
    return this.#repository.filesHolding(this.#commit, texts);
  }

  /** Empty if there is no such file. */
  async read(path: string): Promise<string> {
    if (this.paths.has(path) && !this.#texts.has(path))
      this.#texts.set(
        path,
        this.#limit(() => this.#repository.readFile(this.#commit, path)),
      );
    return (await this.#texts.get(path))?.replace(/^\uFEFF/, "") ?? "";
  }

  async manifest(path: string): Promise<Table> {
    return parseOrEmpty(JSON.parse, await this.read(path));
  }

  named(name: string): string[] {
    return [...this.paths].filter((path) => posix.basename(path) === name && !path.includes("node_modules/"));
  }

  /** The files of this name in a folder and those above it, nearest first. */
  above(folder: string, name: string): string[] {
    return foldersUpFrom(folder)
      .map((above) => posix.join(above, name))
      .filter((path) => this.paths.has(path));
  }

  /** Whether the commit's own .gitignore files match a path, tracked or not. */
  async ignores(path: string): Promise<boolean> {
    for (const file of this.above(posix.dirname(path), ".gitignore")) {
      const inner = path.slice(file.length - ".gitignore".length);
      if (!ignore.isPathValid(inner)) continue;
      const { ignored, unignored } = (await this.#rulesOf(file)).test(inner);
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  async #rulesOf(file: string): Promise<ignore.Ignore> {
    const rules = this.#rules.get(file) ?? ignore({ ignorecase: false }).add(await this.read(file));
    this.#rules.set(file, rules);
    return rules;
  }
}
