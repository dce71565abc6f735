import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isWithin, pathFolders, realLocation } from "./paths.ts";

/** Where version managers keep their programs under the home folder. None of these holds credentials. */
const IN_HOME = [
  [
    ".nvm",
    ".volta",
    ".fnm",
    ".nodenv",
    ".local/share/fnm",
    ".bun/bin",
    ".deno/bin",
    "Library/Application Support/fnm",
  ],
  [
    ".asdf",
    ".tool-versions",
    ".local/share/mise",
    ".config/mise/config.toml",
    ".sdkman/candidates",
    ".rbenv",
  ],
  [".pyenv", ".local/lib", ".local/pipx/venvs", ".local/share/pipx/venvs", ".local/share/uv/tools"],
  [".rustup"],
].flat();

/** What tools download for themselves on first use, relative to the home folder. */
export const DOWNLOADS = [
  ...[".cache", "Library/Caches"].flatMap((cache) =>
    ["ms-playwright", "puppeteer", "Cypress", "prisma"].map((tool) => `${cache}/${tool}`),
  ),
  ".cache/node/corepack",
  ".local/share/uv/python",
  ".local/share/pnpm/.tools",
];

/** Variables that name a toolchain's folder or a certificate. */
export const LOCATION_VARIABLES =
  /^(NVM_DIR|VOLTA_HOME|FNM_DIR|ASDF_(DATA_)?DIR|MISE_DATA_DIR|PYENV_ROOT|RUSTUP_HOME|GOROOT|JAVA_HOME|PLAYWRIGHT_BROWSERS_PATH|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO)$/;

/** What a program in `prefix/bin` looks for in `prefix`. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"];

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME ?? homedir();
}

/** The paths that the programs on PATH need in order to run. Some may not exist. */
export async function findToolchains(env: NodeJS.ProcessEnv): Promise<string[]> {
  const home = homeOf(env);
  // A folder that holds /tmp would show every socket in it.
  const folders = [...pathFolders(env), dirname(process.execPath)].filter(
    (folder) => !isWithin(folder, "/tmp"),
  );
  const ownFolders = folders.filter((folder) => !/^\/(usr\/)?s?bin$/.test(folder));
  const programs = (await Promise.all(ownFolders.map(linkedPrograms))).flat();
  const named = Object.entries(env).flatMap(([name, path = ""]) =>
    LOCATION_VARIABLES.test(name) && isAbsolute(path) ? [path] : [],
  );
  const installations = [...folders, ...programs.map(folderOfProgram)].flatMap((path) =>
    installationOf(path, home),
  );
  return [
    ...new Set([...[...IN_HOME, ...DOWNLOADS].map((path) => join(home, path)), ...named, ...installations]),
  ];
}

/** The targets of a folder's symlinks. */
async function linkedPrograms(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const links = entries.filter((entry) => entry.isSymbolicLink());
  return links.flatMap(({ name }) => realLocation(join(folder, name)) ?? []);
}

function folderOfProgram(program: string): string {
  return basename(dirname(program)) === "bin" ? dirname(program) : program;
}

/** The paths that a program, or a folder of programs, needs in order to run. */
export function installationOf(path: string, home: string): string[] {
  const modules = /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
  if (modules) return [modules];
  if (basename(path) !== "bin") return [path];
  const prefix = dirname(path);
  // Go compiles its standard library from the sources beside it. Beside any other `bin`, `src` may be the user's own.
  if (existsSync(join(prefix, "src/runtime/extern.go"))) return [prefix];
  // Here `share` holds the user's own data, such as keyrings and shell history.
  const personal = prefix === home || prefix === join(home, ".local");
  return [path, ...(personal ? [] : BESIDE_BIN.map((name) => join(prefix, name)))];
}
