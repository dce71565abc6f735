import { join } from "node:path";
import { SECRET_NAME } from "../config/keys.ts";
import { shortHash } from "../core/hash.ts";
import { openAgentHome } from "./homes.ts";
import type { Host } from "./host.ts";
import { takeStamps } from "./install/stamps.ts";
import { lendLogin } from "./logins.ts";
import { refusal, runProcess, startProcess } from "./process.ts";
import { agentReach, type Folders, installerReach, ordinaryReach, type Reach } from "./reach.ts";
import type { Redactor } from "./redactor.ts";
import { keysIn } from "./secrets.ts";
import { homeOf } from "./toolchains.ts";
import type { AgentLaunch, CommandResult, RunningAgent } from "./types.ts";

export const INSTALL_TIMEOUT_MS = 20 * 60_000;
/** Linux cannot pass a longer argument to a program. */
const MAX_COMMAND_BYTES = 120_000;
/** npm logs every script that it runs. */
const NPM_LOGS = /^home\/\.npm($|\/_logs)/;

/** Runs commands in one checkout, each kind with the reach that it is allowed. */
export class Shell {
  readonly #host: Host;
  readonly #folders: Folders;
  readonly #signal: AbortSignal;
  #ordinary: Promise<Reach> | undefined;

  constructor(host: Host, folders: Folders, signal: AbortSignal) {
    this.#host = host;
    this.#folders = folders;
    this.#signal = signal;
  }

  async run(command: string, directory: string, timeoutMs: number): Promise<CommandResult> {
    if (command.includes("\0")) return refusal("A command cannot hold a NUL character.");
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
      return refusal(
        `A command is limited to ${MAX_COMMAND_BYTES} bytes. Write a script to a file and run that.`,
      );
    }
    const reach = await this.#ordinaryReach();
    return this.#runWith(reach, ["/bin/sh", "-c", command], directory, timeoutMs, this.#host.redactor);
  }

  /** Covers the checkout and the scratch home: the two places where a write outlasts its command. */
  async fingerprint(): Promise<string> {
    // Furnishing the home must not look like a command's doing.
    await this.#ordinaryReach();
    const { root, scratch } = this.#folders;
    const files = await takeStamps(root, ["."], { folderTimes: true });
    const home = [...(await takeStamps(scratch, ["home"]))].filter(([path]) => !NPM_LOGS.test(path));
    return shortHash([...files, ...home].join("\0"));
  }

  async runInstaller(
    argv: readonly string[],
    directory: string,
    variables: NodeJS.ProcessEnv,
  ): Promise<CommandResult> {
    const usual = await installerReach(this.#host, this.#folders);
    const reach = { ...usual, env: { ...usual.env, ...variables } };
    // Only the base knows which variables its own registry settings name.
    const named = Object.keys(variables).filter((name) => SECRET_NAME.test(name));
    const redactor = this.#host.redactor.with(keysIn(variables, named));
    const result = await this.#runWith(reach, argv, directory, INSTALL_TIMEOUT_MS, redactor);
    // The next command's home must lead to what has just been downloaded.
    this.#ordinary = undefined;
    return result;
  }

  /** The agent has a copy of its login for as long as it runs. */
  async startAgent(agent: AgentLaunch): Promise<RunningAgent & { readonly pid: number | undefined }> {
    const host = this.#host;
    const home = await openAgentHome(host.agentHomes, agent.home);
    const { prefix, env, directory } = await agentReach(host, this.#folders, home, agent);
    const takeBack = await lendLogin(homeOf(host.env), home, agent.login);
    try {
      const argv = [...prefix, ...inDirectory(directory), "/bin/sh", "-c", agent.command];
      const options = { cwd: this.#folders.root, env, timeoutMs: agent.timeoutMs, signal: this.#signal };
      const program = startProcess(argv, host.redactor, options);
      return { ...program, directory, ended: program.ended.finally(takeBack) };
    } catch (error) {
      await takeBack();
      throw error;
    }
  }

  #ordinaryReach(): Promise<Reach> {
    return (this.#ordinary ??= ordinaryReach(this.#host, this.#folders));
  }

  #runWith(
    { prefix, ...reach }: Reach,
    argv: readonly string[],
    directory: string,
    timeoutMs: number,
    redactor: Redactor,
  ): Promise<CommandResult> {
    const { root } = this.#folders;
    const options = { ...reach, cwd: root, timeoutMs, signal: this.#signal };
    return runProcess([...prefix, ...inDirectory(join(root, directory)), ...argv], redactor, options);
  }
}

/** Changing folder inside the sandbox makes a missing one the command's failure rather than ours. */
function inDirectory(path: string): string[] {
  return ["/bin/sh", "-c", 'cd "$0" && exec "$@"', path];
}
