import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { foldersUpFrom } from "../../config/project.ts";
import type { CommitFiles } from "./commit-files.ts";
import { dependenciesAt, ownPackages } from "./declared.ts";
import { isRelative, packageOf } from "./specifiers.ts";
import { SCRIPT_FILE } from "./syntax.ts";
import { mappedTargets, type ModulePaths, modulePathsOf } from "./tsconfig.ts";

export interface Unresolved {
  readonly code: "unknown-package" | "missing-file";
  /** The package's name, or the file's path without a script extension. */
  readonly target: string;
}

/** Schemes, loaders, subpath imports, absolute paths, and modules that a host program supplies. */
const NOT_A_FILE_OR_PACKAGE = /[:!*]|^[#/]|^(bun|vscode|k6|meteor|pnpapi)(\/|$)/;
const GENERATED =
  /(^|\/)(\.\.|node_modules|dist|build)(\/|$)|(^|\/)[$+]types|[/._-]gen(erated)?([/._-]|$)|\$\{/;
const TOOL_CONFIG = /^\.?[\w.-]*(config|conf|rc)(\.[\w.]+)?$|^(index\.html|import_?map\.json)$/;
const ALIAS_FIELDS = ["jest", "babel", "alias", "browser", "_moduleAliases"];
/** Modules that a framework's own documentation has users import without declaring them. */
const SUPPLIED_BY: Readonly<Record<string, RegExp>> = {
  jest: /^@jest\//,
  eslint: /^@eslint\/(js|eslintrc)$/,
  next: /^(server-only|client-only|styled-jsx)$/,
  nuxt: /^(vue|vue-router|h3|ofetch|nitropack|@nuxt\/.*)$/,
  expo: /^(expo-.*|@expo\/.*)$/,
  "ember-source": /^@(ember|glimmer)\//,
  "@docusaurus/core": /^@(docusaurus|theme|theme-original|site|generated)\//,
};

/** Tells which imports of a commit surely lead nowhere. Whatever might resolve, it lets through. */
export class Resolver {
  readonly #files: CommitFiles;
  /** Each file without its extension, and each folder that can be imported. */
  readonly #modules = new Set<string>();
  readonly #configs: readonly string[];

  constructor(files: CommitFiles) {
    this.#files = files;
    for (const path of files.paths) {
      const stem = path.replace(/\.[^./]+$/, "");
      this.#modules.add(stem).add(stem.replace(/\.(d|ios|android|native|web)$/, ""));
      if (/^(index\.|package\.json$)/.test(posix.basename(path))) this.#modules.add(posix.dirname(path));
    }
    this.#configs = [...files.paths].filter((path) => TOOL_CONFIG.test(posix.basename(path)));
  }

  async check(importer: string, written: string): Promise<Unresolved | undefined> {
    const specifier = written.replace(/(?<=.)[?#].*/, "");
    if (isBuiltin(specifier) || NOT_A_FILE_OR_PACKAGE.test(specifier)) return undefined;
    const folder = posix.dirname(importer);
    if (!isRelative(specifier)) return this.#checkBare(importer, specifier);
    const target = posix.join(folder, specifier);
    if (await this.#mayExist(target)) return undefined;
    const merged = (await this.#modulePaths(folder)).some(({ rootDirs }) => rootDirs);
    return merged ? undefined : missing(target);
  }

  async #checkBare(importer: string, specifier: string): Promise<Unresolved | undefined> {
    const folder = posix.dirname(importer);
    const name = packageOf(specifier);
    if (name && (await this.#isDeclared(name, folder))) return undefined;

    const options = await this.#modulePaths(folder);
    const aliased = options.flatMap((paths) => mappedTargets(paths, specifier, false));
    if (aliased[0]) {
      for (const target of aliased) if (await this.#mayExist(target)) return undefined;
      return missing(aliased[0]);
    }
    const roots = [
      ...options.flatMap(({ baseUrl }) => baseUrl ?? []),
      ...foldersUpFrom(folder).flatMap((above) => [above, `${above}/src`]),
    ];
    const rooted = [
      ...roots.map((root) => posix.join(root, specifier)),
      ...options.flatMap((paths) => mappedTargets(paths, specifier, true)),
    ];
    // A wrapper is often named after its package, and cannot be what it imports itself.
    const others = rooted.filter((target) => target !== importer.replace(SCRIPT_FILE, ""));
    if (!name || others.some((target) => this.#isTracked(target))) return undefined;
    return (await this.#mayBeAlias(importer, specifier))
      ? undefined
      : { code: "unknown-package", target: name };
  }

  async #isDeclared(name: string, folder: string): Promise<boolean> {
    const files = this.#files;
    const manifests = await Promise.all(
      files.above(folder, "package.json").map((path) => files.manifest(path)),
    );
    const isDeno = ["deno.json", "deno.jsonc"].some((config) => files.above(folder, config).length > 0);
    if (isDeno || manifests.length === 0 || manifests.some((each) => Object.keys(each).length === 0))
      return true;

    const dependencies = await dependenciesAt(files, folder);
    return (
      dependencies.includes(name) ||
      dependencies.includes(`@types/${name.replace("@", "").replace("/", "__")}`) ||
      Object.entries(SUPPLIED_BY).some(
        ([owner, names]) => dependencies.includes(owner) && names.test(name),
      ) ||
      (await ownPackages(files)).has(name)
    );
  }

  #isTracked(target: string): boolean {
    const path = target.replace(/\/$/, "");
    return (
      this.#files.paths.has(path) ||
      this.#modules.has(path) ||
      this.#modules.has(path.replace(SCRIPT_FILE, ""))
    );
  }

  async #mayExist(target: string): Promise<boolean> {
    if (this.#isTracked(target) || GENERATED.test(target)) return true;
    // Git lists nothing inside a linked folder or a submodule.
    const submodules: string[] =
      (await this.#files.read(".gitmodules")).match(/(?<=^\s*path = ).*\S/gm) ?? [];
    const isOpaque = (folder: string) => this.#files.paths.has(folder) || submodules.includes(folder);
    if (foldersUpFrom(target).some(isOpaque)) return true;
    const stem = missing(target).target;
    for (const path of [target, `${stem}.ts`, `${stem}.js`, `${stem}.json`, `${stem}/index.js`]) {
      if (await this.#files.ignores(path)) return true;
    }
    return false;
  }

  /** Bundlers' configs are programs, so any mention of the name counts as an alias. */
  async #mayBeAlias(importer: string, specifier: string): Promise<boolean> {
    const folder = posix.dirname(importer);
    const configs = this.#configsAbove(folder, ["", "config", "build", ".storybook"]);
    const texts = await Promise.all([
      ...configs
        .filter((path) => path !== importer && !isTsconfig(path))
        .map((path) => this.#files.read(path)),
      ...this.#files.above(folder, "package.json").map(async (path) => {
        const manifest = await this.#files.manifest(path);
        return JSON.stringify(ALIAS_FIELDS.map((field) => manifest[field]));
      }),
    ]);
    return texts.some((text) => text.split(/[^\w@.-]+/).includes(specifier.replace(/\/.*/, "")));
  }

  #modulePaths(folder: string): Promise<ModulePaths[]> {
    const configs = this.#configsAbove(folder, [""]).filter(isTsconfig);
    return Promise.all(configs.map((path) => modulePathsOf(this.#files, path)));
  }

  #configsAbove(folder: string, subfolders: readonly string[]): string[] {
    const places = foldersUpFrom(folder).flatMap((above) =>
      subfolders.map((name) => posix.join(above, name)),
    );
    return this.#configs.filter((path) => places.includes(posix.dirname(path)));
  }
}

function isTsconfig(path: string): boolean {
  return /^[jt]sconfig.*\.json$/.test(posix.basename(path));
}

function missing(target: string): Unresolved {
  return { code: "missing-file", target: target.replace(/\/$/, "").replace(SCRIPT_FILE, "") };
}
