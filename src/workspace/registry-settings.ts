import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { pathFolders } from "./paths.ts";
import { passwordIn } from "./secrets.ts";
import { homeOf } from "./toolchains.ts";

/** The user's own settings for package registries, which may hold credentials. Only installs get them. */
export interface RegistrySettings {
  /** Each file, by where a package manager looks for it under the home folder. */
  readonly files: ReadonlyMap<string, string>;
  /** Certificates and the like that the settings point to. */
  readonly paths: readonly string[];
  readonly variables: NodeJS.ProcessEnv;
  readonly credentials: readonly string[];
  readonly hosts: readonly string[];
}

const IN_HOME = [
  [".npmrc", ".config/pnpm/rc", ".config/pnpm/config.yaml", ".yarnrc", ".yarnrc.yml", ".bunfig.toml"],
  [".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/go/env"],
].flat();

export const PROXY_VARIABLES = /^(https?|all|no)_proxy$/i;

// `npm run` exports dozens of npm_config variables, of which most describe the folder that it ran in.
const REGISTRY_VARIABLES =
  /^((p?npm|bun)_config_(.*registry|.*proxy|.*_auth.*|.*token|cafile|strict.ssl)|COREPACK_(NPM|INTEGRITY)_\w+|YARN_(NPM_\w+|REGISTRY|HTTPS?_\w+)|PIP_(\w*INDEX\w*|FIND_LINKS|CERT|TRUSTED_HOST|PROXY)|UV_(\w*INDEX\w*|FIND_LINKS|NATIVE_TLS)|POETRY_HTTP_BASIC_\w+|CARGO_(REGISTR|HTTP_|NET_)\w+|GO(PROXY|PRIVATE|SUMDB|NOSUMDB|NOPROXY))$/i;

const DEFAULT_HOSTS = ["registry.npmjs.org", "registry.yarnpkg.com"];

const CREDENTIAL = /(?:_auth|token|password)["']?[ \t]*[=:][ \t]*["']?([^\s"'$]+)/gi;
const URL_WITH_LOGIN = /https?:\/\/[^\s"'/]+@[^\s"'/]+/g;

export function cargoHome(env: NodeJS.ProcessEnv): string {
  return env.CARGO_HOME ?? join(homeOf(env), ".cargo");
}

/** Settings that apply to every user of the machine or of one Node installation. */
export function sharedRegistryFiles(env: NodeJS.ProcessEnv): string[] {
  return [
    "/etc/npmrc",
    "/etc/pip.conf",
    ...pathFolders(env).map((folder) => join(dirname(folder), "etc", "npmrc")),
  ];
}

export async function readRegistrySettings(env: NodeJS.ProcessEnv): Promise<RegistrySettings> {
  const files = new Map(IN_HOME.map((name) => [name, join(homeOf(env), name)]));
  for (const name of ["config.toml", "credentials.toml"])
    files.set(`.cargo/${name}`, join(cargoHome(env), name));
  const userConfig = env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG;
  if (userConfig) files.set(".npmrc", userConfig);

  const present = [...files.values(), ...sharedRegistryFiles(env)].filter((file) => existsSync(file));
  const text = (await Promise.all(present.map((file) => readFile(file, "utf8").catch(() => "")))).join("\n");
  const variables = {
    ...Object.fromEntries(
      Object.entries(env).filter(([name]) => REGISTRY_VARIABLES.test(name) || PROXY_VARIABLES.test(name)),
    ),
    ...variablesNamedIn(text, env),
  };
  const assignments = [text, ...Object.entries(variables).map(([name, value]) => `${name}=${value}`)].join(
    "\n",
  );
  const paths = [
    ...assignments.matchAll(
      /(?:ca_?file(?:path)?|cainfo|cert(?:file)?|keyfile|find.links|nodedir)[ \t]*[=:][ \t]*"?([^\r\n"]+)/gi,
    ),
  ];
  return {
    files,
    paths: paths.map(([, path = ""]) => path.trim()).filter(isAbsolute),
    variables,
    hosts: [...DEFAULT_HOSTS, ...hostsIn(assignments)],
    credentials: [
      ...[...assignments.matchAll(CREDENTIAL)].map(([, value = ""]) => value),
      ...(assignments.match(URL_WITH_LOGIN) ?? []).flatMap(passwordIn),
    ],
  };
}

export function hostsIn(text: string): string[] {
  return [...text.matchAll(/https?:\/\/[^\s"'/]+/g)].flatMap(([url]) =>
    URL.canParse(url) ? [new URL(url).host] : [],
  );
}

/** The variables that a settings file refers to as `${NAME}`. */
export function variablesNamedIn(text: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries([...text.matchAll(/\$\{(\w+)/g)].map(([, name = ""]) => [name, env[name]]));
}
