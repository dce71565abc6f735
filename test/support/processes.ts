import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** The live processes that work in one of these folders, or name it in their arguments. */
export function processesIn(...folders: string[]): { pid: number; command: string }[] {
  const describe = (pid: string) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
      const traces = `${command} ${readlinkSync(`/proc/${pid}/cwd`)}`;
      return folders.some((folder) => traces.includes(folder)) ? [{ pid: Number(pid), command }] : [];
    } catch {
      // It has ended, or is another user's.
      return [];
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(describe);
}

/** Their command lines. */
export const processesUsing = (...folders: string[]) => processesIn(...folders).map(({ command }) => command);
