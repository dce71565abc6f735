import { closeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { SetupError } from "../../core/errors.ts";
import { startFault } from "./faults.ts";
import { untilFit } from "./fitness.ts";
import { type ServerFolder, prepareFolder, socketRoute } from "./folder.ts";
import { type RedisLink, openLink } from "./link.ts";
import { hold, isHeld } from "./pipes.ts";
import { Starter } from "./starter.ts";

/** Long enough to start a server on a machine that gates are saturating. */
const SILENCE_LIMIT_MS = 10_000;
const STOP_LIMIT_MS = 2000;

export async function connectPrivate(
  home: string,
  env: NodeJS.ProcessEnv,
  onFault: (fault: SetupError) => void,
): Promise<RedisLink> {
  const refusal = new AbortController();
  let link;
  try {
    const folder = await prepareFolder(home);
    const starter = new Starter(folder, env, (fault) => refusal.abort(fault));
    link = await joinUsers(folder, starter);
    await untilFit(link, SILENCE_LIMIT_MS, refusal.signal);
    starter.reportTo(onFault);
    return link;
  } catch (error) {
    await link?.close();
    throw startFault(home, error);
  }
}

/** A link that keeps the server alive, and starts it whenever it finds none, the first time included. */
async function joinUsers(folder: ServerFolder, starter: Starter): Promise<RedisLink> {
  const route = await socketRoute(folder);
  const membership = hold(folder.usersPipe);
  const link = openLink(`the private Redis in ${folder.path}`, { path: route.path }, () => starter.start());
  let closing: Promise<void> | undefined;

  async function leave(): Promise<void> {
    closeSync(membership);
    if (!isHeld(folder.usersPipe)) askToStop(link.client);
    await link.close();
    await starter.settled();
    await untilStoppedOrUsed(folder);
    await route.remove();
  }

  return { ...link, close: () => (closing ??= leave()) };
}

/** The keeper would stop the server a moment later. The last user sees to it, so that nothing outlives a command. */
function askToStop(client: Redis): void {
  // A server that obeys never replies.
  client.shutdown().catch(() => {});
}

async function untilStoppedOrUsed(folder: ServerFolder): Promise<void> {
  const deadline = Date.now() + STOP_LIMIT_MS;
  while (isHeld(folder.serverPipe) && !isHeld(folder.usersPipe) && Date.now() < deadline) await sleep(2);
}
