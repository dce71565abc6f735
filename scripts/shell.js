// These scripts run before any package is installed, so they use Node alone.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..");

/** Everything here goes to stderr: stdout belongs to the command that follows, which may print JSON. */
export function say(message) {
  console.error(message);
}

export function runOrExit(program, args, cwd = ROOT) {
  const { status, error } = spawnSync(program, args, { cwd, stdio: ["inherit", 2, 2] });
  if (status === 0) return;
  say(`Failed: ${[program, ...args].join(" ")}${error ? ` (${error.message})` : ""}`);
  process.exit(status ?? 1);
}
