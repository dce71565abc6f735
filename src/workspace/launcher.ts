import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { on, once } from "node:events";
import { Socket } from "node:net";
import { resolve } from "node:path";
import { quote } from "../config/shell.ts";
import { messageOf } from "../core/errors.ts";
import { sendSignal } from "./signal.ts";

export interface Invocation {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string | Buffer | undefined;
}

export interface Exit {
  readonly exitCode: number;
  /** Stdout. */
  readonly bytes: Buffer;
  readonly stderr: string;
}

/** A call that did not start or was cut short, and so says nothing of what the program would have answered. */
export class LaunchError extends Error {}

export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/**
 * `call MARK BYTES FOLDER VARIABLE... -- PROGRAM ARGUMENT...` gives the program that many bytes of descriptor 3,
 * and uses them up even if it reads none. After its stdout come its exit code and stderr, between two marks.
 * Each stage confirms itself on stderr, since a shell that cannot fork gives an exit code like any other.
 * The shell sets the variables itself, since any user could list them as arguments of `env`.
 */
const FUNCTIONS = `
confirm() { printf '[%s]' "$1" >&2; }
start() {
  confirm "$1"
  cd -P -- "$3" || exit 127
  shift 2
  while shift; [ "$1" != -- ]; do command export "$1"; done 2>&-
  shift
  exec "$@" 3<&-
}
feed() {
  if [ "$2" = 0 ]; then start "$@" </dev/null; fi
  { head -c "$2" <&3 && confirm "$1"; } | { (start "$@"); code=$?; cat >/dev/null && confirm "$1"; exit $code; }
}
call() {
  { errors=$(exec 2>&1 >&4 4>&-; feed "$@"); } 4>&1
  printf '%s<%d %s>%s' "$1" $? "$errors" "$1" || exit
}
`;

/** A shell that starts programs for us, one at a time. It ends when we do, and does not keep us alive while idle. */
export class Launcher {
  readonly #shell: ChildProcess;
  readonly #commands: Socket;
  readonly #output: Socket;
  readonly #input: Socket;

  static async start(program = "/bin/sh"): Promise<Launcher> {
    const shell = spawn(program, {
      cwd: "/",
      env: { PATH: SYSTEM_PATH },
      // Without a terminal, ssh cannot ask for a passphrase.
      detached: true,
      stdio: ["pipe", "pipe", "ignore", "pipe"],
    });
    await once(shell, "spawn").catch((cause: unknown) => {
      throw new LaunchError(`Cannot start ${program}: ${messageOf(cause)}`, { cause });
    });
    return new Launcher(shell);
  }

  private constructor(shell: ChildProcess) {
    this.#shell = shell;
    this.#commands = pipeOf(shell, 0);
    this.#output = pipeOf(shell, 1);
    this.#input = pipeOf(shell, 3);
    shell.unref();
    this.#commands.write(FUNCTIONS);
  }

  get isAlive(): boolean {
    return !this.#output.destroyed;
  }

  /** After an error, the launcher may hold unread input and must not be used again. */
  async run({ argv, cwd, env, input = "" }: Invocation): Promise<Exit> {
    const mark = randomUUID();
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && /^[A-Za-z_]\w*$/.test(name) ? `${name}=${value}` : [],
    );
    const words = [mark, `${Buffer.byteLength(input)}`, resolve(cwd), ...variables, "--", ...argv];
    // A shell would drop it, and so name something else.
    if (words.some((word) => word.includes("\0")))
      throw new Error(`${argv[0]} cannot be given a NUL character.`);
    // If we die in mid-line, the open brace keeps the shell from running the part that it has.
    this.#commands.write(`{ call ${words.map(quote).join(" ")}; }\n`);
    if (input.length > 0) this.#input.write(input);

    const reply = await this.#readThrough(`>${mark}`);
    if (!reply) throw new LaunchError(`${argv[0]} was ended before it had finished.`);
    const end = reply.lastIndexOf(`${mark}<`);
    const trailer = reply.toString("utf8", end + mark.length + 1, reply.length - mark.length - 1);
    const pieces = trailer.slice(trailer.indexOf(" ") + 1).split(`[${mark}]`);
    const stderr = pieces.join("");
    const stages = input.length > 0 ? 3 : 1;
    if (pieces.length - 1 !== stages) throw new LaunchError(`${argv[0]} could not be run in full: ${stderr}`);
    return { exitCode: Number.parseInt(trailer, 10), bytes: reply.subarray(0, end), stderr };
  }

  /** Ends the shell and whatever it is running. */
  end(): void {
    if (this.isAlive && this.#shell.pid) sendSignal(-this.#shell.pid, "SIGTERM");
    this.#output.destroy();
  }

  /** Undefined if the output closes first. */
  async #readThrough(ending: string): Promise<Buffer | undefined> {
    const chunks: Buffer[] = [];
    let tail = "";
    this.#output.ref();
    for await (const [chunk] of on(this.#output, "data", { close: ["close"] }) as AsyncIterable<[Buffer]>) {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-ending.length).toString("latin1")).slice(-ending.length);
      if (tail !== ending) continue;
      this.#output.unref();
      return Buffer.concat(chunks);
    }
    return undefined;
  }
}

function pipeOf(shell: ChildProcess, descriptor: number): Socket {
  const pipe = shell.stdio[descriptor];
  if (!(pipe instanceof Socket)) throw new Error(`The shell has no pipe on descriptor ${descriptor}.`);
  // A shell that has died is noticed by its output closing.
  return pipe.unref().on("error", () => {});
}
