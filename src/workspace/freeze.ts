import { readdir, readFile } from "node:fs/promises";
import { sendSignal } from "./signal.ts";

const MAX_ROUNDS = 50;

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly atRest: boolean;
}

/**
 * Holds everything in a bubblewrap sandbox still, so that no file can change, or become a link to the outside,
 * between our check of it and our reading it. The leader's own process group, with its watchdog, runs on.
 */
export async function whileFrozen<T>(leader: number, action: () => Promise<T>): Promise<T> {
  if (process.platform !== "linux") return action();
  const frozen = new Set<number>();
  try {
    // A process can start or wake another just before it stops, so look until all are seen at rest.
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const inside = (await descendantsOf(leader)).filter(({ group }) => group !== leader);
      const moving = inside.filter(({ pid, atRest }) => !atRest || !frozen.has(pid));
      if (moving.length === 0) return await action();
      for (const { pid } of moving) {
        frozen.add(pid);
        sendSignal(pid, "SIGSTOP");
      }
    }
    throw new Error("The sandbox's processes would not hold still.");
  } finally {
    for (const pid of frozen) sendSignal(pid, "SIGCONT");
  }
}

async function descendantsOf(leader: number): Promise<Process[]> {
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  const all = (await Promise.all(pids.map(describe))).flat();
  const family = new Set([leader]);
  for (const member of family) for (const { pid, parent } of all) if (parent === member) family.add(pid);
  return all.filter(({ pid }) => family.has(pid));
}

async function describe(pid: string): Promise<Process[]> {
  const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => undefined);
  if (!stat) return [];
  // The name before these fields may itself hold spaces and brackets.
  const [state = "", parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [{ pid: Number(pid), parent: Number(parent), group: Number(group), atRest: /[TtZX]/.test(state) }];
}
