import { posix } from "node:path";

/** The files of one commit. Paths are relative to the repository. */
export interface ProjectFiles {
  readonly paths: readonly string[];
  read(path: string): Promise<string | undefined>;
}

/** One folder of a commit. Names are relative to it. */
export class Folder {
  readonly path: string;
  readonly paths: readonly string[];
  readonly #files: ProjectFiles;

  constructor(files: ProjectFiles, path: string) {
    this.#files = files;
    this.path = path;
    this.paths =
      path === "."
        ? files.paths
        : files.paths
            .filter((file) => file.startsWith(`${path}/`))
            .map((file) => file.slice(path.length + 1));
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.paths.includes(name));
  }

  hasFolder(name: string): boolean {
    return this.paths.some((path) => path.startsWith(`${name}/`));
  }

  /** Empty if there is no such file. */
  async read(name: string): Promise<string> {
    const text = this.has(name) ? await this.#files.read(this.pathOf(name)) : undefined;
    return text?.replace(/^\uFEFF/, "") ?? "";
  }

  pathOf(name: string): string {
    return posix.join(this.path, name);
  }

  subfolder(name: string): Folder {
    return new Folder(this.#files, this.pathOf(name));
  }

  /** This folder, then each one above it up to the repository's root. */
  lineage(): Folder[] {
    return foldersUpFrom(this.path).map((path) => new Folder(this.#files, path));
  }
}

/** `a/b` gives `a/b`, `a` and `.`. */
export function foldersUpFrom(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}
