import { closeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { SetupError } from "../../core/errors.ts";
import { diskFault, exitFault, startFault } from "./faults.ts";
import { assertFit } from "./fitness.ts";
import { type ServerFolder, prepareFolder, socketRoute } from "./folder.ts";
import { type RedisLink, openLink, untilReady } from "./link.ts";
import { hold, isHeld } from "./pipes.ts";
import { ensureServer } from "./server.ts";

const STOP_LIMIT_MS = 2000;

type FaultListener = (fault: SetupError) => void;

export async function connectPrivate(
  home: string,
  env: NodeJS.ProcessEnv,
  onFault?: FaultListener,
): Promise<RedisLink> {
  const refusal = new AbortController();
  let report: FaultListener = (fault) => refusal.abort(fault);
  let link;
  try {
    link = await joinUsers(await prepareFolder(home), env, (fault) => report(fault));
    await untilReady(link.client, refusal.signal);
    await assertFit(link.client, link.label);
    report = (fault) => onFault?.(fault);
    return link;
  } catch (error) {
    await link?.close();
    throw startFault(home, error);
  }
}

/** A link that starts the server whenever it finds none, the first time included. */
async function joinUsers(
  folder: ServerFolder,
  env: NodeJS.ProcessEnv,
  report: FaultListener,
): Promise<RedisLink> {
  const route = await socketRoute(folder);
  const membership = hold(folder.usersPipe);
  let starting: Promise<void> | undefined;
  let closing: Promise<void> | undefined;

  const start = () => {
    starting ??= ensureServer(folder, env, () => report(diskFault(folder) ?? exitFault(folder)))
      .catch((error: unknown) => report(startFault(folder.path, error)))
      .finally(() => (starting = undefined));
  };
  const link = openLink(`the private Redis in ${folder.path}`, { path: route.path }, start);

  async function leave(): Promise<void> {
    closeSync(membership);
    const stopped = stopIfUnused(folder, link.client);
    await link.close();
    await starting;
    await stopped;
    await route.remove();
  }

  return { ...link, close: () => (closing ??= leave()) };
}

/** The keeper would stop the server a moment later. The last user sees to it, so that nothing outlives a command. */
async function stopIfUnused(folder: ServerFolder, client: Redis): Promise<void> {
  if (isHeld(folder.usersPipe)) return;
  client.shutdown().catch(() => {});
  const deadline = Date.now() + STOP_LIMIT_MS;
  while (isHeld(folder.serverPipe) && !isHeld(folder.usersPipe) && Date.now() < deadline) await sleep(2);
}
