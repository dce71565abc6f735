import { SetupError, messageOf } from "../../core/errors.ts";
import type { RedisLink } from "./link.ts";

/** Ubuntu 22.04 still ships 6.0. */
const OLDEST_VERSION = "6.0";

/**
 * Waits until a new link is ready, and refuses a server that could lose a run. `signal` gives a reason
 * to stop waiting. A server that is loading its data keeps answering, so it may take as long as it needs.
 */
export async function untilFit(link: RedisLink, silenceLimitMs: number, signal: AbortSignal): Promise<void> {
  const { client } = link;
  let silence: NodeJS.Timeout | undefined;
  const heard = () => silence?.refresh();
  const listen = () => client.stream.on("data", heard);
  try {
    await new Promise((resolve, reject) => {
      silence = setTimeout(reject, silenceLimitMs, new Error(`no answer in ${silenceLimitMs / 1000} s`));
      signal.addEventListener("abort", () => reject(signal.reason));
      client.on("connect", listen);
      assertFit(link).then(resolve, reject);
    });
  } finally {
    clearTimeout(silence);
    client.off("connect", listen).stream?.off("data", heard);
  }
}

/** It asks with INFO, because managed servers ban CONFIG. */
async function assertFit({ client, label }: RedisLink): Promise<void> {
  await new Promise((resolve) => client.once("ready", resolve));
  const info = await client.info().catch((error: unknown) => {
    throw new SetupError(
      `Cannot check the settings of ${label}: ${messageOf(error)}. Allow its user to run INFO.`,
    );
  });
  const faults = faultsIn(info);
  if (faults.length > 0) throw new SetupError(`Cannot use ${label}. ${faults.join(" ")}`);
}

function faultsIn(info: string): string[] {
  const field = (name: string) => new RegExp(`^${name}:(.*)$`, "m").exec(info)?.[1];
  const version = field("redis_version");
  const policy = field("maxmemory_policy");
  return [
    version !== undefined &&
      version.localeCompare(OLDEST_VERSION, "en", { numeric: true }) < 0 &&
      `It is version ${version}: upgrade to ${OLDEST_VERSION} or later.`,
    field("role") === "slave" && "It is a read-only replica: use the address of its primary.",
    field("cluster_enabled") === "1" && "It is a cluster: use a server with `cluster-enabled no`.",
    policy !== undefined &&
      policy !== "noeviction" &&
      `It may evict runs (${policy}): set \`maxmemory-policy noeviction\`.`,
    field("aof_enabled") === "0" &&
      "It does not log writes to disk, so a restart would lose runs: set `appendonly yes` and `appendfsync always`.",
  ].filter((fault) => fault !== false);
}
