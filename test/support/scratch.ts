import { readFileSync, statfsSync } from "node:fs";

const MEMORY = "/dev/shm";
const ROOM_BYTES = 3 * 2 ** 30;

/**
 * Where tests keep their folders, unless TMPDIR says. They kill processes and never the machine, so a sync to
 * disk shows nothing and takes a tenth of their time. In a container, /dev/shm is often small or runs no program.
 */
export function scratchFolder(): string {
  const mount = readFileSync("/proc/mounts", "utf8")
    .split("\n")
    .findLast((line) => line.includes(` ${MEMORY} `));
  if (!mount || mount.includes("noexec")) return "/tmp";
  const { bavail, bsize } = statfsSync(MEMORY);
  return bavail * bsize >= ROOM_BYTES ? MEMORY : "/tmp";
}
