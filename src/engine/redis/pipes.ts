/**
 * Named pipes as proof of life. The kernel closes a process's end however that process dies,
 * so unlike a pid file a pipe is not fooled by a reboot, a reused pid or a zombie.
 */
import { execFile } from "node:child_process";
import { closeSync, constants, existsSync, openSync, readSync } from "node:fs";
import { promisify } from "node:util";

const { O_NONBLOCK, O_RDONLY, O_RDWR } = constants;

export async function ensurePipes(...paths: string[]): Promise<void> {
  const areThere = () => paths.every((path) => existsSync(path));
  if (areThere()) return;
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  // It fails on a pipe that exists, but still makes the others.
  await promisify(execFile)("mkfifo", ["-m", "600", ...paths], { env }).catch((error: unknown) => {
    if (!areThere()) throw error;
  });
}

/** Holds the pipe until the descriptor is closed. Opening both ends at once never blocks. */
export function hold(path: string): number {
  return openSync(path, O_RDWR);
}

export function isHeld(path: string): boolean {
  if (!existsSync(path)) return false;
  const reader = openSync(path, O_RDONLY | O_NONBLOCK);
  try {
    readSync(reader, Buffer.alloc(1));
    return false;
  } catch {
    // With a writer but no data, a read fails with EAGAIN in place of reporting the end.
    return true;
  } finally {
    closeSync(reader);
  }
}
