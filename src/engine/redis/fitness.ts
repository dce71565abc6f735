import type { Redis } from "ioredis";
import { SetupError, messageOf } from "../../core/errors.ts";

const OLDEST_VERSION = "6.2";

/** Refuses a server that could lose a run. It asks with INFO, because managed servers ban CONFIG. */
export async function assertFit(client: Redis, label: string): Promise<void> {
  const text = await client.info().catch((error: unknown) => {
    throw new SetupError(
      `Cannot check the settings of ${label}: ${messageOf(error)}. Allow its user to run INFO.`,
    );
  });
  const faults = faultsIn(text);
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
