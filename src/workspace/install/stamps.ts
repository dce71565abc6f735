import { lstatSync, readdirSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isMisspelt } from "../paths.ts";

/** A stamp for each path. No command can change a file and keep its stamp, since none can set a ctime. */
export type Stamps = ReadonlyMap<string, string>;

/** Synchronous calls are several times quicker here, so they run in batches that leave the event loop free. */
const BATCH = 500;

interface StampOptions {
  /** A folder that differs from these is not entered. */
  readonly known?: Stamps;
  /** Also notices a file that has come and gone. */
  readonly folderTimes?: boolean;
}

/** Stamps the roots and all under them. */
export async function takeStamps(
  folder: string,
  roots: readonly string[],
  { known, folderTimes = false }: StampOptions = {},
): Promise<Stamps> {
  const stamps = new Map<string, string>();
  const pending = [...roots];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const stats = lstatSync(`${folder}/${path}`, { throwIfNoEntry: false });
    if (!stats) continue;
    const stamp = stampOf(stats, folderTimes);
    stamps.set(path, stamp);
    if (stats.isDirectory() && (!known || known.get(path) === stamp)) {
      const names = readdirSync(`${folder}/${path}`);
      for (const name of names) pending.push(`${path}/${name}`);
      if (known && names.some(isMisspelt)) stamps.set(path, "holds a file that we cannot name");
    }
    if (stamps.size % BATCH === 0) await nextTurn();
  }
  return stamps;
}

/** The topmost paths that are new, and those that have changed or gone. */
export function compareStamps(before: Stamps, now: Stamps): { extra: string[]; damaged: string[] } {
  const extra = [...now.keys()].filter((path) => !before.has(path));
  const differing = new Set([...before.keys()].filter((path) => now.get(path) !== before.get(path)));
  return { extra, damaged: [...differing].filter((path) => !differing.has(posix.dirname(path))) };
}

/** A folder's ctime moves whenever a tool puts a cache in it, so a folder is judged by its entries. */
function stampOf(stats: Stats, folderTimes: boolean): string {
  return stats.isDirectory() && !folderTimes
    ? `folder ${stats.mode}`
    : `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
}
