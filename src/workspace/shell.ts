import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { SECRET_NAME } from "../config/keys.ts";
import type { SandboxSettings } from "../config/settings.ts";
import { furnishInstallHome, furnishScratchHome, openAgentHome } from "./homes.ts";
import { takeStamps } from "./install/stamps.ts";
import { lendLogin } from "./logins.ts";
import { digest, remove } from "./paths.ts";
import { refusal, runProcess, startProcess } from "./process.ts";
import type { Redactor } from "./redactor.ts";
import { PROXY_VARIABLES, type RegistrySettings, sharedRegistryFiles } from "./registry-settings.ts";
import type { Confinement } from "./sandbox-rules.ts";
import { sandboxPrefix } from "./sandbox.ts";
import { keysIn } from "./secrets.ts";
import { findToolchains, homeOf, LOCATION_VARIABLES } from "./toolchains.ts";
import type { AgentLaunch, CommandResult, Repository, RunningAgent } from "./types.ts";

/** What every checkout of a workspace shares. */
export interface Host {
  readonly repository: Repository;
  /** GREENBRANCH_HOME. */
  readonly home: string;
  /** The user's environment, less the providers' keys and our Redis. */
  readonly env: NodeJS.ProcessEnv;
  /** The variables that the config adds to the allow-list. */
  readonly asked: readonly string[];
  readonly sandbox: SandboxSettings | false;
  readonly registry: RegistrySettings;
  readonly redactor: Redactor;
  /** Holds the home folder of installs, and what they produced. */
  readonly installs: string;
  /** Holds the home folders of external agents. */
  readonly agentHomes: string;
}

export interface ShellPlace {
  readonly root: string;
  readonly scratch: string;
  /** The folders of git objects that the checkout's `.git` borrows. */
  readonly objects: readonly string[];
  readonly signal: AbortSignal;
}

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

const NPM_LOGS = /^home\/\.npm($|\/_logs)/;

const INSTALL_TIMEOUT_MS = 20 * 60_000;
/** Linux cannot pass a longer argument to a program. */
const MAX_COMMAND_BYTES = 120_000;

/** Coding CLIs file a conversation under its folder, and each attempt leases another. */
const AGENT_DIRECTORY = "/greenbranch/checkout";

interface Launch {
  readonly prefix: readonly string[];
  readonly env: NodeJS.ProcessEnv;
}

/** Runs commands in one checkout, with the reach that each kind is allowed. */
export class Shell {
  readonly #host: Host;
  readonly #place: ShellPlace;
  readonly #installHome: string;
  #ordinary: Promise<Launch> | undefined;

  constructor(host: Host, place: ShellPlace) {
    this.#host = host;
    this.#place = place;
    this.#installHome = join(host.installs, "home");
  }

  /** For gates and agents: no credentials, and no write that outlasts the lease. */
  async run(
    command: string,
    directory: string,
    options: { timeoutMs?: number; stdin?: string; env?: NodeJS.ProcessEnv },
  ): Promise<CommandResult> {
    if (command.includes("\0")) return refusal("A command cannot hold a NUL character.");
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
      return refusal(
        `A command is limited to ${MAX_COMMAND_BYTES} bytes. Write a script to a file and run that.`,
      );
    }
    this.#ordinary ??= this.#ordinaryLaunch();
    return this.#start(await this.#ordinary, ["/bin/sh", "-c", command], directory, options);
  }

  /** Of the two folders where what a confined command writes outlasts it. npm logs every script that it runs. */
  async fingerprint(): Promise<string> {
    await (this.#ordinary ??= this.#ordinaryLaunch());
    const { root, scratch } = this.#place;
    const files = await takeStamps(root, ["."], { folderTimes: true });
    const home = [...(await takeStamps(scratch, ["home"]))].filter(([path]) => !NPM_LOGS.test(path));
    return digest([...files, ...home].join("\0"));
  }

  /** For package managers: the network, the user's registry settings and the lasting cache. */
  async runInstaller(
    argv: readonly string[],
    directory: string,
    env: NodeJS.ProcessEnv,
  ): Promise<CommandResult> {
    const launch = await this.#installerLaunch();
    // Only the base knows which variables its own registry settings name.
    const named = Object.keys(env).filter((name) => SECRET_NAME.test(name));
    const redactor = this.#host.redactor.with(keysIn(env, named));
    const result = await this.#start(launch, argv, directory, { env, redactor });
    // The next command's home must lead to what has just been downloaded.
    this.#ordinary = undefined;
    return result;
  }

  /** For external agents: the network, a home that lasts, and a copy of their own login. */
  async startAgent(agent: AgentLaunch): Promise<RunningAgent & { readonly pid: number | undefined }> {
    const { env, sandbox, redactor, agentHomes } = this.#host;
    const { root, signal } = this.#place;
    const home = await openAgentHome(agentHomes, agent.home);
    const shown = sandbox ? await this.#shown(sandbox) : await findToolchains(env);
    await furnishScratchHome(home, env, shown, this.#installHome);
    const alias =
      sandbox && process.platform === "linux" ? { path: AGENT_DIRECTORY, source: root } : undefined;
    const directory = alias?.path ?? root;
    const variables = { ...this.#variables((name) => PROXY_VARIABLES.test(name)), ...agent.env, HOME: home };
    const launch = sandbox
      ? await this.#confined(home, variables, {
          readable: [...shown, ...agent.readable, this.#installHome],
          hidden: sharedRegistryFiles(env),
          network: true,
          alias,
        })
      : { prefix: [], env: { ...this.#allowedVariables(), ...variables } };

    const takeBack = await lendLogin(homeOf(env), home, agent.login);
    try {
      const argv = [...launch.prefix, ...inDirectory(directory), "/bin/sh", "-c", agent.command];
      const program = startProcess(argv, redactor, {
        cwd: root,
        env: launch.env,
        timeoutMs: agent.timeoutMs,
        signal,
      });
      return { ...program, directory, ended: program.ended.finally(takeBack) };
    } catch (error) {
      await takeBack();
      throw error;
    }
  }

  #start(
    launch: Launch,
    argv: readonly string[],
    directory: string,
    options: { timeoutMs?: number; stdin?: string; env?: NodeJS.ProcessEnv; redactor?: Redactor },
  ): Promise<CommandResult> {
    const { root, signal } = this.#place;
    return runProcess(
      [...launch.prefix, ...inDirectory(join(root, directory)), ...argv],
      options.redactor ?? this.#host.redactor,
      {
        cwd: root,
        env: { ...launch.env, ...options.env },
        timeoutMs: options.timeoutMs ?? INSTALL_TIMEOUT_MS,
        stdin: options.stdin,
        signal,
      },
    );
  }

  async #ordinaryLaunch(): Promise<Launch> {
    const { env, sandbox } = this.#host;
    const proxies = !sandbox || sandbox.network ? this.#variables((name) => PROXY_VARIABLES.test(name)) : {};
    if (!sandbox) return this.#unconfined(proxies);
    const home = join(this.#place.scratch, "home");
    const shown = await this.#shown(sandbox);
    await remove(home);
    await furnishScratchHome(home, env, shown, this.#installHome);
    return this.#confined(home, proxies, {
      readable: [...shown, this.#installHome],
      hidden: sharedRegistryFiles(env),
      network: sandbox.network,
    });
  }

  async #installerLaunch(): Promise<Launch> {
    const { env, sandbox, registry } = this.#host;
    if (!sandbox)
      return this.#unconfined({ ...registry.variables, npm_config_userconfig: registry.files.get(".npmrc") });
    const home = this.#installHome;
    const shown = await this.#shown(sandbox);
    await furnishInstallHome(home, env, shown, registry);
    return this.#confined(
      home,
      { ...registry.variables, npm_config_cache: join(home, ".npm") },
      {
        readable: [...shown, ...registry.files.values(), ...registry.paths, ...sharedRegistryFiles(env)],
        hidden: [],
        network: true,
      },
    );
  }

  #unconfined(extra: NodeJS.ProcessEnv): Launch {
    const own = this.#variables((name) => /^(HOME|TMPDIR|CARGO_HOME|GOPATH|XDG_\w+_HOME)$/.test(name));
    return { prefix: [], env: { ...this.#allowedVariables(), ...own, ...extra } };
  }

  async #confined(
    home: string,
    extra: NodeJS.ProcessEnv,
    reach: Omit<Confinement, "writable">,
  ): Promise<Launch> {
    const { env, repository, sandbox } = this.#host;
    const asked = this.#resolve((sandbox && sandbox.hide) || []);
    const { root, scratch, objects } = this.#place;
    const temporary = join(scratch, home === this.#installHome ? "install-tmp" : "tmp");
    await mkdir(temporary, { recursive: true });
    const confinement = {
      ...reach,
      writable: [root, home, temporary],
      readable: [...reach.readable, ...objects],
      hidden: [
        ...reach.hidden,
        ...asked,
        homeOf(env),
        repository.root,
        repository.commonDirectory,
        this.#host.home,
      ],
    };
    // On Linux each command has a /tmp of its own, whose short path suits sockets.
    const TMPDIR = process.platform === "linux" ? "/tmp" : temporary;
    return {
      prefix: await sandboxPrefix(confinement, env),
      env: { ...this.#allowedVariables(), HOME: home, TMPDIR, ...extra },
    };
  }

  async #shown(sandbox: SandboxSettings): Promise<string[]> {
    return [...(await findToolchains(this.#host.env)), ...this.#resolve(sandbox.read)];
  }

  /** Paths from the config, which may start at the home folder or the repository. */
  #resolve(paths: readonly string[]): string[] {
    const { env, repository } = this.#host;
    return paths.map((path) =>
      resolve(
        repository.root,
        path.replace(/^~(?=\/|$)/, () => homeOf(env)),
      ),
    );
  }

  #allowedVariables(): NodeJS.ProcessEnv {
    const { asked } = this.#host;
    return {
      ...this.#variables((name) => PLAIN_VARIABLES.test(name) || LOCATION_VARIABLES.test(name)),
      ...FIXED_VARIABLES,
      ...this.#variables((name) => asked.includes(name)),
    };
  }

  #variables(wanted: (name: string) => boolean): NodeJS.ProcessEnv {
    return Object.fromEntries(Object.entries(this.#host.env).filter(([name]) => wanted(name)));
  }
}

/** Changing folder inside the sandbox makes a missing one the command's failure rather than ours. */
function inDirectory(path: string): string[] {
  return ["/bin/sh", "-c", 'cd "$0" && exec "$@"', path];
}
