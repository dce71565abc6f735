import { type Exit, type Invocation, Launcher, LaunchError } from "./launcher.ts";

const IDLE_MS = 60_000;
/** What a shell reports for a program that it cannot run, and for one that it cannot find. */
const NOT_STARTED: Readonly<Record<number, string>> = { 126: "EACCES", 127: "ENOENT" };

/** Launchers with nothing to do, each with the timer that ends it. */
const idle = new Map<Launcher, NodeJS.Timeout>();

/**
 * Runs git or a system utility, never a project's command. To start a process, Node copies its own page tables
 * with the event loop stopped, which takes longer than most git commands. A shell does it at next to no cost.
 */
export async function runTool(invocation: Invocation, timeoutMs?: number): Promise<Exit> {
  const launcher = takeIdle() ?? (await Launcher.start());
  const deadline = timeoutMs === undefined ? undefined : setTimeout(() => launcher.end(), timeoutMs);
  let exit: Exit;
  try {
    exit = await launcher.run(invocation);
  } catch (error) {
    launcher.end();
    throw error;
  } finally {
    clearTimeout(deadline);
  }
  putAside(launcher);

  const code = NOT_STARTED[exit.exitCode];
  if (!code) return exit;
  throw Object.assign(new LaunchError(`Cannot start ${invocation.argv[0]}: ${exit.stderr}`), { code });
}

/** The last one used, so that those which a burst left behind can expire. */
function takeIdle(): Launcher | undefined {
  const launcher = [...idle.keys()].findLast(({ isAlive }) => isAlive);
  if (!launcher) return undefined;
  clearTimeout(idle.get(launcher));
  idle.delete(launcher);
  return launcher;
}

function putAside(launcher: Launcher): void {
  const expire = () => {
    idle.delete(launcher);
    launcher.end();
  };
  idle.set(launcher, setTimeout(expire, IDLE_MS).unref());
}
