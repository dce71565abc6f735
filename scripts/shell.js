// These scripts run before any package is installed, so they use Node alone.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

const manifest = new URL("../package.json", import.meta.url);
export const ROOT = dirname(fileURLToPath(manifest));

// npm only warns of an old Node, and what then breaks does not name the cause.
const oldestNode = JSON.parse(readFileSync(manifest, "utf8")).engines.node.replace(">=", "");
if (process.versions.node.localeCompare(oldestNode, "en", { numeric: true }) < 0) {
  say(`This is Node ${process.versions.node}. Install Node ${oldestNode} or later, from https://nodejs.org.`);
  process.exit(2);
}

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
