import { chmod, mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ensurePipes } from "./pipes.ts";

export const SOCKET_NAME = "redis.sock";

/** macOS allows 104 bytes and Linux 108, the closing NUL included. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Where the private server keeps its data, and how processes find it and each other. */
export interface ServerFolder {
  readonly path: string;
  readonly log: string;
  /** A pipe held by the server for as long as it lives. */
  readonly serverPipe: string;
  /** A pipe held by every process that uses the server. */
  readonly usersPipe: string;
}

export async function prepareFolder(home: string): Promise<ServerFolder> {
  const path = resolve(home, "redis");
  const folder = {
    path,
    log: join(path, "redis.log"),
    serverPipe: join(path, "server.pipe"),
    usersPipe: join(path, "users.pipe"),
  };
  await mkdir(path, { recursive: true, mode: 0o700 });
  await Promise.all([chmod(path, 0o700), ensurePipes(folder.serverPipe, folder.usersPipe)]);
  return folder;
}

/** A path to the socket that is short enough to connect to, through a temporary link if need be. */
export async function socketRoute(folder: ServerFolder): Promise<{ path: string; remove(): Promise<void> }> {
  const direct = join(folder.path, SOCKET_NAME);
  if (Buffer.byteLength(direct) <= MAX_SOCKET_PATH_BYTES) return { path: direct, remove: async () => {} };

  // TMPDIR can be as long as the home.
  const shortcut = await mkdtemp("/tmp/greenbranch-");
  const path = join(shortcut, SOCKET_NAME);
  await symlink(direct, path);
  return { path, remove: () => rm(shortcut, { recursive: true, force: true }) };
}
