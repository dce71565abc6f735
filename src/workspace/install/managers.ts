import type { InstallSettings } from "../../config/settings.ts";

/** How to install what an agent has asked for without running any of its code, or any of the packages'. */
export interface Manager {
  /** The files that list dependencies, lock files included. An agent's changes to these are installed. */
  readonly manifests: RegExp;
  /** Source files that the manager must see to read those manifests, and never runs. */
  readonly sources?: RegExp;
  /** A package's name with an optional version, and nothing that could be a flag, a URL or a path. */
  readonly packageName: RegExp;
  /** Both commands are argument lists. */
  readonly update: readonly string[];
  readonly add: readonly string[];
  /** Runs one of the project's own package.json scripts. */
  readonly runScript?: string;
}

const NODE = {
  manifests: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/,
  sources: /\.tgz$/,
  packageName: /^(?!.*\.(tgz|tar|tar\.gz)$)(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(@[\w^~<>=*][\w.^~<>=*+-]*)?$/i,
};

const PYTHON_PACKAGE =
  /^(?!.*\.(whl|zip|tar|tgz|gz|bz2)$)[a-z\d][\w.-]*(\[[\w, -]+\])? *([<>=!~]=?[\w.*+!<>=~, -]+)?$/i;

const NPM_INSTALL = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"];
const PNPM_FLAGS = ["--ignore-scripts", "--config.confirm-modules-purge=false"];
const UV_FLAGS = ["--no-build", "--no-install-workspace"];
const PIP_INSTALL = [".venv/bin/pip", "install", "--only-binary=:all:"];

export const MANAGERS: Readonly<Record<NonNullable<InstallSettings["manager"]>, Manager>> = {
  npm: { ...NODE, update: NPM_INSTALL, add: NPM_INSTALL, runScript: "npm run" },
  pnpm: {
    ...NODE,
    update: ["pnpm", "install", "--no-frozen-lockfile", ...PNPM_FLAGS],
    add: ["pnpm", "add", "--ignore-workspace-root-check", ...PNPM_FLAGS],
    runScript: "pnpm run",
  },
  yarn: {
    ...NODE,
    update: ["yarn", "install", "--ignore-scripts"],
    add: ["yarn", "add", "--ignore-workspace-root-check", "--ignore-scripts"],
    runScript: "yarn run",
  },
  "yarn-berry": {
    ...NODE,
    update: ["yarn", "install", "--no-immutable", "--mode=skip-build"],
    add: ["yarn", "add", "--mode=skip-build"],
    runScript: "yarn run",
  },
  bun: {
    ...NODE,
    update: ["bun", "install", "--ignore-scripts"],
    add: ["bun", "add", "--ignore-scripts"],
    runScript: "bun run",
  },
  cargo: {
    manifests: /(^|\/)Cargo\.(toml|lock)$/,
    sources: /\.rs$/,
    packageName: /^[a-z][\w-]*(@[\d^~=][\w.+-]*)?$/i,
    update: ["cargo", "fetch"],
    add: ["cargo", "add"],
  },
  go: {
    manifests: /(^|\/)go\.(mod|sum)$/,
    sources: /\.go$/,
    packageName: /^[a-z\d][a-z\d-]*(\.[a-z\d-]+)+(\/\w[\w.~-]*)+(@\w[\w.+-]*)?$/i,
    update: ["go", "mod", "download", "all"],
    add: ["go", "get"],
  },
  uv: {
    manifests: /(^|\/)(pyproject\.toml|uv\.lock)$/,
    packageName: PYTHON_PACKAGE,
    update: ["uv", "sync", "--inexact", "--all-extras", "--all-groups", ...UV_FLAGS],
    add: ["uv", "add", "--no-sync", "--no-build"],
  },
  pip: {
    manifests: /(^|\/)(pyproject\.toml|[^/]*requirements[^/]*\.txt|requirements\/[^/]+\.txt)$/,
    packageName: PYTHON_PACKAGE,
    update: PIP_INSTALL,
    add: PIP_INSTALL,
  },
};

/** Files that steer an install or are run by it. Only the base's versions are ever used. */
export const INSTALL_CONFIG =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|pnpm-workspace\.yaml|bunfig\.toml|\.nvmrc|\.node-version|\.python-version|\.tool-versions|uv\.toml|setup\.(py|cfg)|go\.work|rust-toolchain(\.toml)?|\.cargo\/[^/]+|(patches|\.yarn\/(releases|plugins))\/.+)$/;

/** A hard link would let a command in the checkout write to the package manager's cache. */
export function managerVariables(manager: InstallSettings["manager"], store: string): NodeJS.ProcessEnv {
  if (manager === "uv") return { UV_LINK_MODE: "copy" };
  if (manager !== "pnpm") return {};
  return Object.fromEntries(
    ["npm", "pnpm"].flatMap((tool) => [
      [`${tool}_config_store_dir`, store],
      [`${tool}_config_package_import_method`, "clone-or-copy"],
    ]),
  );
}

/** A second guard on changed manifests: some managers run `prepare` scripts whatever their flags say. */
export const NO_SCRIPTS = {
  npm_config_ignore_scripts: "true",
  npm_config_script_shell: "true",
  npm_config_git: "false",
  YARN_ENABLE_SCRIPTS: "0",
};
