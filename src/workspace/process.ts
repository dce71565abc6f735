import assert from "node:assert/strict";
import { type ChildProcess, type IOType, spawn } from "node:child_process";
import { once } from "node:events";
import { type Readable, Writable } from "node:stream";
import { BoundedOutput } from "./output.ts";
import { Redactor } from "./redactor.ts";
import { keysIn } from "./secrets.ts";
import type { CommandResult, RunningProgram } from "./types.ts";

export interface ProcessOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutMs: number;
  readonly signal?: AbortSignal | undefined;
  /** Whether the kernel ends the program's descendants when it exits, as in a process namespace. */
  readonly isContained?: boolean;
}

/**
 * Runs its arguments beside a watchdog that waits for descriptor 3 to close, which the kernel sees to
 * even if we are killed. The watchdog then ends the process group, and its descendants in other groups.
 * A line on the descriptor says that there are none of those, which spares it a list of every process.
 */
const SUPERVISE = `
(
  PATH=/usr/bin:/bin
  read -r _ <&3 || kill -9 $(ps -A -o pid= -o ppid= -o pgid= | awk -v group=$$ '
    { parent[$1] = $2; inside[$1] = ($3 == group) }
    END { for (pid in parent) if (!inside[pid]) {
      for (up = parent[pid]; up > 1 && !inside[up] && hops[pid]++ < 100; up = parent[up]) {}
      if (inside[up]) print pid
    } }')
  kill -9 0
) >/dev/null 2>&1 &
exec "$@" 3<&-`;

/** How long to wait for the output to close, which a daemon that has escaped may hold open. */
const DRAIN_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs a program until it ends, times out or is aborted, and leaves none of its children behind. */
export async function runProcess(
  argv: readonly string[],
  redactor: Redactor,
  options: ProcessOptions,
): Promise<CommandResult> {
  // Some tools search a piped stdin in place of their folder, even an empty one.
  const child = launch(`${SUPERVISE} 2>&1`, argv, ["ignore", "pipe", "ignore"], options);
  const result = await outcomeOf(child, child.stdout, redactor, options);
  options.signal?.throwIfAborted();
  return result;
}

/** As `runProcess`, for a caller that talks to the program. An abort only ends it. */
export function startProcess(
  argv: readonly string[],
  redactor: Redactor,
  options: ProcessOptions,
): RunningProgram & { readonly pid: number | undefined } {
  const child = launch(SUPERVISE, argv, ["pipe", "pipe", "pipe"], options);
  const { pid, stdin, stdout, stderr } = child;
  assert(stdin && stdout);
  // A program need not read its input.
  stdin.on("error", () => {});
  return { pid, stdin, stdout, stop: () => stop(child), ended: outcomeOf(child, stderr, redactor, options) };
}

function launch(
  script: string,
  argv: readonly string[],
  stdio: readonly IOType[],
  { cwd, env, signal }: ProcessOptions,
): ChildProcess {
  signal?.throwIfAborted();
  return spawn("/bin/sh", ["-c", script, "sh", ...argv], {
    cwd,
    env,
    detached: true,
    stdio: [...stdio, "pipe"],
  });
}

const stopped = new WeakSet<ChildProcess>();

function stop(child: ChildProcess): void {
  stopped.add(child);
  child.stdio[3]?.destroy();
}

async function outcomeOf(
  child: ChildProcess,
  stream: Readable | null,
  redactor: Redactor,
  { timeoutMs, signal, isContained }: ProcessOptions,
): Promise<CommandResult> {
  const started = performance.now();
  const closed = new Promise((resolve) => child.once("close", resolve));
  const output = new BoundedOutput();
  stream?.on("data", (chunk: Buffer) => output.write(chunk));

  let timedOut = false;
  const end = () => stop(child);
  const deadline = setTimeout(
    () => {
      timedOut = true;
      end();
    },
    Math.min(timeoutMs, LONGEST_TIMER_MS),
  );
  signal?.addEventListener("abort", end);
  let exitCode: number | null;
  try {
    await once(child, "exit");
    // A wrapper may outlive its stopped child by a moment, and report that as a code of its own.
    exitCode = stopped.has(child) ? null : child.exitCode;
    const watchdog = child.stdio[3];
    if (isContained && exitCode !== null && watchdog instanceof Writable)
      watchdog.on("error", () => {}).write("\n");
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener("abort", end);
    end();
  }
  const drain = setTimeout(() => {
    child.stdout?.destroy();
    child.stderr?.destroy();
  }, DRAIN_MS);
  await closed;
  clearTimeout(drain);

  const durationMs = Math.round(performance.now() - started);
  return { exitCode, timedOut, ...output.finish(redactor), durationMs };
}

/** The result of a command that was not run, and why. */
export function refusal(reason: string): CommandResult {
  return { exitCode: 1, timedOut: false, output: reason, truncated: false, durationMs: 0 };
}

/** Runs one of the user's own shell commands, unconfined and with the environment given. */
export async function runOnHost(command: string, options: ProcessOptions): Promise<CommandResult> {
  return runProcess(["/bin/sh", "-c", command], new Redactor(keysIn(options.env)), options);
}
