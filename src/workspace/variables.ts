import type { Host } from "./host.ts";
import { PROXY_VARIABLES } from "./registry-settings.ts";
import { LOCATION_VARIABLES } from "./toolchains.ts";

const PLAIN_VARIABLES =
  /^(PATH|USER|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|CC|CXX|LD_LIBRARY_PATH|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR|PYENV_VERSION|RUSTUP_TOOLCHAIN|(ASDF|MISE)_\w+_VERSION)$/;

const FIXED_VARIABLES = {
  CI: "true",
  GIT_TERMINAL_PROMPT: "0",
  HUSKY: "0",
  COREPACK_ENABLE_AUTO_PIN: "0",
  COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
  npm_config_update_notifier: "false",
};

const FOLDER_VARIABLES = /^(HOME|TMPDIR|CARGO_HOME|GOPATH|XDG_\w+_HOME)$/;

/** The allow-list: what every command gets. */
export function allowedVariables({ env, asked }: Host): NodeJS.ProcessEnv {
  return {
    ...pick(env, (name) => PLAIN_VARIABLES.test(name) || LOCATION_VARIABLES.test(name)),
    ...FIXED_VARIABLES,
    ...pick(env, (name) => asked.includes(name)),
  };
}

export function proxyVariables({ env }: Host): NodeJS.ProcessEnv {
  return pick(env, (name) => PROXY_VARIABLES.test(name));
}

/** Where the user's own folders are, for a command that runs without the sandbox. */
export function folderVariables({ env }: Host): NodeJS.ProcessEnv {
  return pick(env, (name) => FOLDER_VARIABLES.test(name));
}

function pick(env: NodeJS.ProcessEnv, wanted: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => wanted(name)));
}
