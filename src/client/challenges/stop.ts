import { randomUUID } from "node:crypto";
import { mkdir, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import lockfile from "proper-lockfile";
import { ifPresent, remove } from "../../workspace/paths.ts";
import { homeOf, type PlaceOptions } from "../place.ts";

type Where = Required<PlaceOptions>;

const locking = { realpath: false, update: 1000 };

function folderOf({ cwd, env }: Where): string {
  return join(homeOf(env, cwd), "challenge-locks");
}

/** A challenge's runs are on no Redis that `stop` knows. So it holds a lock, and ends when that is taken away. */
export async function untilStopped<Value>(
  where: Where,
  work: (stopped: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const [folder, stop] = [folderOf(where), new AbortController()];
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const release = await lockfile.lock(join(folder, randomUUID()), {
    ...locking,
    onCompromised: () => stop.abort(),
  });
  try {
    return await work(stop.signal);
  } finally {
    if (!stop.signal.aborted) await release();
  }
}

/** Ends, within a second, every challenge that this user has running here, and counts them. */
export async function stopChallenges(where: Where): Promise<number> {
  const folder = folderOf(where);
  let running = 0;
  for (const lock of (await ifPresent(readdir(folder))) ?? []) {
    if (await lockfile.check(join(folder, basename(lock, ".lock")), locking)) running++;
    await remove(join(folder, lock));
  }
  return running;
}
