import { execa } from "execa";
import which from "which";
import { SetupError } from "../core/errors.ts";

export type SystemProgram = "redis" | "bubblewrap" | "git" | "chromium";

interface Terminal {
  readonly env: NodeJS.ProcessEnv;
  readonly say: (message: string) => void;
}

type Command = readonly [program: string, ...args: string[]];

interface PackageManager {
  readonly name: string;
  readonly install: Command;
  /** Fetches the package lists, where `install` does not. */
  readonly refresh?: Command;
  /** The packages that hold a Redis server, tried in order: newer releases have Valkey in its place. */
  readonly redis: readonly string[];
  readonly redisNote?: string;
  readonly refusesRoot?: true;
}

const MANAGERS: readonly PackageManager[] = [
  {
    name: "apt-get",
    refresh: ["apt-get", "update"],
    install: ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "--no-install-recommends"],
    redis: ["redis-server"],
    redisNote:
      "That package also sets up a Redis service, which greenbranch does not use. " +
      "To turn it off: sudo systemctl disable --now redis-server",
  },
  { name: "dnf", install: ["dnf", "install", "-y"], redis: ["valkey", "redis"] },
  { name: "pacman", install: ["pacman", "-S", "--needed", "--noconfirm"], redis: ["valkey", "redis"] },
  { name: "apk", install: ["apk", "add", "--no-cache"], redis: ["redis", "valkey"] },
  { name: "zypper", install: ["zypper", "--non-interactive", "install"], redis: ["valkey", "redis"] },
  { name: "brew", install: ["brew", "install"], redis: ["redis"], refusesRoot: true },
];

const OUTPUT_LINES_SHOWN = 8;

/** Installs programs with the system's package manager, saying each command before it runs. */
export async function installSystemPrograms(
  missing: readonly SystemProgram[],
  terminal: Terminal,
): Promise<void> {
  if (missing.length === 0) return;
  const has = (program: string) => which.sync(program, { path: terminal.env.PATH, nothrow: true }) !== null;
  const manager = MANAGERS.find(({ name }) => has(name));
  if (!manager) {
    const known = MANAGERS.map(({ name }) => name).join(", ");
    throw new SetupError(
      `Found none of ${known} on PATH. Install ${missing.join(" and ")} yourself, then try again.`,
    );
  }

  const choices = missing.includes("redis")
    ? manager.redis.map((redis) => missing.map((program) => (program === "redis" ? redis : program)))
    : [missing];
  const installs = choices.map((packages): Command => [...manager.install, ...packages]);
  const needsSudo = !manager.refusesRoot && process.getuid?.() !== 0;
  if (needsSudo && !has("sudo")) {
    const steps = [manager.refresh, installs[0]].filter((step) => step !== undefined);
    const line = steps.map((step) => step.join(" ")).join(" && ");
    throw new SetupError(`Installing needs root, and sudo is not on PATH. As root, run: ${line}`);
  }

  const asRoot = (command: Command): Command => (needsSudo ? ["sudo", ...command] : command);
  terminal.say(`Installing ${missing.join(" and ")} with ${manager.name}.`);
  // One broken third-party source fails a refresh, yet the install usually works.
  if (manager.refresh) await attempt(asRoot(manager.refresh), terminal);
  await firstThatWorks(installs.map(asRoot), terminal);
  if (manager.redisNote && missing.includes("redis")) terminal.say(manager.redisNote);
}

async function firstThatWorks(commands: readonly Command[], terminal: Terminal): Promise<void> {
  let firstFailure;
  for (const command of commands) {
    const { failed, all, shortMessage } = await attempt(command, terminal);
    if (!failed) return;
    const output = (all || shortMessage || "").split("\n").slice(-OUTPUT_LINES_SHOWN).join("\n");
    firstFailure ??= `${output}\nMend that, then run: ${command.join(" ")}`;
  }
  throw new SetupError(`The install failed:\n${firstFailure}`);
}

function attempt(command: Command, { env, say }: Terminal) {
  const [program, ...args] = command;
  say(`$ ${command.join(" ")}`);
  // sudo asks for its password on the terminal itself, not on stdin.
  return execa(program, args, { env, extendEnv: false, stdin: "ignore", all: true, reject: false });
}
