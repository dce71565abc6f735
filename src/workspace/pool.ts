import { randomUUID } from "node:crypto";
import { closeSync, constants, openSync } from "node:fs";
import { mkdir, readdir, realpath, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { shortHash } from "../core/hash.ts";
import { hasCode, ifPresent, remove, systemTool } from "./paths.ts";
import type { Repository } from "./types.ts";

/** Checkouts beyond this many are deleted when they are released. */
const MAX_WARM = 8;

export interface Slot {
  /** A folder that is ours alone. It may hold what the last owner left. */
  readonly folder: string;
  release(): Promise<void>;
}

/** Where one repository's checkouts and caches are kept. */
export function projectFolder(home: string, repository: Repository): string {
  return join(home, "work-v1", shortHash(repository.commonDirectory));
}

// Two claims made at once would each see the other and give way, slot after slot.
const oneClaimAtATime = pLimit(1);

/** The first slot that no live process owns. */
export function claimSlot(project: string): Promise<Slot> {
  return oneClaimAtATime(async () => {
    for (let number = 0; ; number++) {
      const disown = await claim(project, String(number));
      if (!disown) continue;
      const folder = join(project, "checkouts", String(number));
      await mkdir(folder, { recursive: true });
      const release = async () => {
        try {
          if (number >= MAX_WARM) await remove(folder);
        } finally {
          await disown();
        }
      };
      return { folder: await realpath(folder), release };
    }
  });
}

export async function listCheckouts(
  home: string,
  repository: Repository,
): Promise<{ path: string; inUse: boolean }[]> {
  const project = projectFolder(home, repository);
  return Promise.all(
    (await slotNames(project)).map(async (name) => ({
      path: join(project, "checkouts", name),
      inUse: (await liveOwners(project, name)).length > 0,
    })),
  );
}

/** Returns the paths removed. Saved installs go too, since they serve only to fill checkouts. */
export async function removeIdleCheckouts(home: string, repository: Repository): Promise<string[]> {
  const project = projectFolder(home, repository);
  const removed: string[] = [];
  const names = await slotNames(project);
  for (const name of names) {
    const disown = await claim(project, name);
    if (!disown) continue;
    const path = join(project, "checkouts", name);
    await remove(path).finally(disown);
    removed.push(path);
  }
  if (removed.length === names.length) await remove(join(project, "installs"));
  return removed;
}

async function slotNames(project: string): Promise<string[]> {
  return (await ifPresent(readdir(join(project, "checkouts")))) ?? [];
}

/**
 * An owner holds a named pipe open. The kernel closes it when the process dies and not when it is frozen,
 * so no clock or process id is involved. A claimant shows its pipe first and steps back if it sees another.
 */
async function claim(project: string, slot: string): Promise<(() => Promise<void>) | undefined> {
  if ((await liveOwners(project, slot)).length > 0) return undefined;
  const owners = join(project, "owners");
  const draft = join(owners, randomUUID());
  const pipe = join(owners, `${slot}.${randomUUID()}`);
  await mkdir(owners, { recursive: true, mode: 0o700 });
  await systemTool("mkfifo", [draft]);
  const descriptor = openSync(draft, constants.O_RDONLY | constants.O_NONBLOCK);
  const disown = async () => {
    closeSync(descriptor);
    await rm(pipe, { force: true });
  };
  await rename(draft, pipe);
  if ((await liveOwners(project, slot)).length === 1) return disown;
  await disown();
  return undefined;
}

/** Clears away the pipes of dead owners as it goes. */
async function liveOwners(project: string, slot: string): Promise<string[]> {
  const owners = join(project, "owners");
  const live: string[] = [];
  for (const name of (await ifPresent(readdir(owners))) ?? []) {
    if (!name.startsWith(`${slot}.`)) continue;
    try {
      closeSync(openSync(join(owners, name), constants.O_WRONLY | constants.O_NONBLOCK));
      live.push(name);
    } catch (error) {
      if (!hasCode(error, "ENXIO", "ENOENT")) throw error;
      await rm(join(owners, name), { force: true });
    }
  }
  return live;
}
