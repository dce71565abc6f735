import { existsSync, realpathSync } from "node:fs";
import { realpath, rm } from "node:fs/promises";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { SYSTEM_PATH } from "./launcher.ts";
import { runTool } from "./tools.ts";

/** Whether `path` is `folder` or lies under it. Both are normalised, and both absolute or both relative. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** Whether a name from a listing was not UTF-8, and so does not lead back to its file. */
export function isMisspelt(name: string): boolean {
  return name.includes("\uFFFD");
}

/** The absolute entries of PATH, each once. */
export function pathFolders(env: NodeJS.ProcessEnv): string[] {
  const entries = (env.PATH ?? "/usr/bin:/bin").split(delimiter).filter(isAbsolute);
  return [...new Set(entries.map((folder) => resolve(folder)))];
}

/**
 * Undefined if the path leads nowhere that we can reach. A checkout asks this of hundreds of paths,
 * and a trip to the thread pool costs many times more than the answer.
 */
export function realLocation(path: string): string | undefined {
  try {
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** The result of a file operation, or undefined if the file is not there. */
export async function ifPresent<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "ELOOP")) return undefined;
    throw error;
  }
}

export function hasCode(error: unknown, ...codes: (string | number)[]): boolean {
  return error instanceof Error && "code" in error && codes.some((code) => code === error.code);
}

/** Whether the folders above `path` exist under `root` and none is a symlink, which could lead anywhere. */
export async function hasRealParents(root: string, path: string): Promise<boolean> {
  const parent = dirname(join(root, path));
  return (await ifPresent(realpath(parent))) === parent;
}

/** Removes a file or folder, even one that a command has made read-only. Follows no symlink. */
export async function remove(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch (error) {
    if (!hasCode(error, "EACCES", "EPERM", "ENOTEMPTY")) throw error;
    // Given the path itself, chmod would follow it if it were a symlink.
    const locked = ["-type", "d", "!", "-perm", "-700"];
    await systemTool("find", [resolve(path), ...locked, "-exec", "chmod", "u+rwx", "{}", ";"]);
    await systemTool("rm", ["-rf", resolve(path)]);
  }
}

/** Runs a POSIX utility. Paths must be absolute. */
export async function systemTool(name: string, args: readonly string[]): Promise<string> {
  const env = { PATH: SYSTEM_PATH, LC_ALL: "C" };
  const { exitCode, bytes, stderr } = await runTool({ argv: [name, ...args], cwd: "/", env });
  if (exitCode === 0) return bytes.toString();
  throw Object.assign(new Error(`${name} failed: ${stderr}`), { code: exitCode });
}
