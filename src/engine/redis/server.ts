import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import which from "which";
import { SetupError } from "../../core/errors.ts";
import { trimTornTail } from "./aof.ts";
import { SOCKET_NAME, type ServerFolder } from "./folder.ts";
import { hold, isHeld } from "./pipes.ts";

const SETTINGS = {
  port: "0",
  unixsocket: SOCKET_NAME,
  unixsocketperm: "600",
  appendonly: "yes",
  appendfsync: "always",
  save: "",
  "maxmemory-policy": "noeviction",
};

/**
 * Runs the server, and stops it when the users' pipe reaches its end, which is when the last user has gone.
 * The pipe is first opened both ways so that opening it to read cannot block.
 */
const KEEPER = `
exec 5<>"$1" 4<"$1" 5>&-
shift
"$@" 4<&- & server=$!
{ read -r _ <&4; kill $server; } 3>&- & watcher=$!
wait $server; status=$?
kill $watcher
exit $status`;

export async function findRedisProgram(env: NodeJS.ProcessEnv): Promise<string | null> {
  const search = { path: env.PATH || "/dev/null", nothrow: true } as const;
  return (await which("redis-server", search)) ?? (await which("valkey-server", search));
}

/** Starts a server unless one is alive. `onFailure` hears if the one started here gives up with an error. */
export async function ensureServer(
  folder: ServerFolder,
  env: NodeJS.ProcessEnv,
  onFailure: () => void,
): Promise<void> {
  if (isHeld(folder.serverPipe)) return;
  const program = await findRedisProgram(env);
  if (!program) {
    throw new SetupError(
      "Neither redis-server nor valkey-server is on PATH. Run `greenbranch doctor --fix` to install one, " +
        "or set GREENBRANCH_REDIS_URL to use a shared server.",
    );
  }

  const claim = await claimFolder(folder);
  if (claim === undefined) return;
  try {
    await trimTornTail(folder.path);
    const keeper = spawnKeeper(folder, program, env, claim);
    // A status over 128 is a signal: that server was stopped, and may simply be started again.
    keeper.once("exit", (status) => status && status < 128 && onFailure()).unref();
    await once(keeper, "spawn");
  } finally {
    closeSync(claim);
  }
}

/** Takes the server's pipe if it is free. The lock covers only the instant between looking and taking. */
async function claimFolder(folder: ServerFolder): Promise<number | undefined> {
  const { default: lockfile } = await import("proper-lockfile");
  let unlock;
  try {
    unlock = lockfile.lockSync(folder.serverPipe, { stale: 2000 });
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ELOCKED") return undefined;
    throw error;
  }
  try {
    return isHeld(folder.serverPipe) ? undefined : hold(folder.serverPipe);
  } finally {
    unlock();
  }
}

function spawnKeeper(folder: ServerFolder, program: string, env: NodeJS.ProcessEnv, claim: number) {
  const settings = Object.entries(SETTINGS).flatMap(([name, value]) => [`--${name}`, value]);
  const log = openSync(folder.log, "w", 0o600);
  try {
    // Detached, so that a Ctrl-C in this terminal leaves the server to its other users.
    return spawn("/bin/sh", ["-c", KEEPER, "greenbranch-redis", folder.usersPipe, program, ...settings], {
      cwd: folder.path,
      // The server outlives this command, so it gets none of its keys.
      env: { PATH: env.PATH, HOME: env.HOME },
      detached: true,
      stdio: ["ignore", log, log, claim],
    });
  } finally {
    closeSync(log);
  }
}
