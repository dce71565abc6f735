import { spawn } from "node:child_process";
import { once } from "node:events";
import { OWN_SECRETS } from "../config/keys.ts";
import { BoundedOutput } from "./output.ts";
import { Redactor } from "./redactor.ts";
import { keysIn } from "./secrets.ts";
import type { CommandResult } from "./types.ts";

export interface ProcessOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
  readonly stdin?: string | undefined;
}

/**
 * Runs its arguments beside a watchdog that waits for descriptor 3 to close, which the kernel sees to
 * even if we are killed. The watchdog then ends the process group, and its descendants in other groups.
 */
const SUPERVISE = `
(
  PATH=/usr/bin:/bin
  read -r _ <&3
  kill -9 $(ps -A -o pid= -o ppid= -o pgid= | awk -v group=$$ '
    { parent[$1] = $2; inside[$1] = ($3 == group) }
    END { for (pid in parent) if (!inside[pid]) {
      for (up = parent[pid]; up > 1 && !inside[up] && hops[pid]++ < 100; up = parent[up]) {}
      if (inside[up]) print pid
    } }')
  kill -9 0
) >/dev/null 2>&1 &
exec "$@" 2>&1 3<&-`;

/** How long to wait for the output to close, which a daemon that has escaped may hold open. */
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs a program until it ends, times out or is aborted, and leaves none of its children behind. */
export async function runProcess(
  argv: readonly string[],
  redactor: Redactor,
  options: ProcessOptions,
): Promise<CommandResult> {
  const { cwd, env, signal } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const child = spawn("/bin/sh", ["-c", SUPERVISE, "sh", ...argv], {
    cwd,
    env,
    detached: true,
    // Some tools search a piped stdin in place of their folder, even an empty one.
    stdio: [options.stdin === undefined ? "ignore" : "pipe", "pipe", "ignore", "pipe"],
  });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const output = new BoundedOutput();
  child.stdout?.on("data", (chunk: Buffer) => output.write(chunk));
  // A command need not read its input.
  child.stdin?.on("error", () => {}).end(options.stdin);

  let timedOut = false;
  const end = () => child.stdio[3]?.destroy();
  const deadline = setTimeout(
    () => {
      timedOut = true;
      end();
    },
    Math.min(options.timeoutMs, LONGEST_TIMER_MS),
  );
  signal?.addEventListener("abort", end);
  try {
    await once(child, "exit");
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener("abort", end);
    end();
  }
  const drain = setTimeout(() => child.stdout?.destroy(), DRAIN_MS);
  await closed;
  clearTimeout(drain);

  signal?.throwIfAborted();
  const durationMs = Math.round(performance.now() - started);
  return { exitCode: timedOut ? null : child.exitCode, timedOut, ...output.finish(redactor), durationMs };
}

/** The result of a command that was not run, and why. */
export function refusal(reason: string): CommandResult {
  return { exitCode: 1, timedOut: false, output: reason, truncated: false, durationMs: 0 };
}

/** Runs one of the user's own shell commands, unconfined and with the environment given. */
export async function runOnHost(command: string, options: ProcessOptions): Promise<CommandResult> {
  return runProcess(["/bin/sh", "-c", command], new Redactor(keysIn(options.env, OWN_SECRETS)), options);
}
