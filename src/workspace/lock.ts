import { setTimeout as delay } from "node:timers/promises";
import { hasCode } from "./paths.ts";

/** A holder renews its lock while it lives, so this is how long a killed one keeps others waiting. */
const STALE_MS = 5000;
const POLL_MS = 50;

/** Keeps processes from doing the same work at once. The lock only saves work, so losing it does no harm. */
export async function whileLocked<T>(path: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const { lock } = await import("proper-lockfile");
  const options = { realpath: false, stale: STALE_MS, onCompromised: () => {} };
  for (;;) {
    const unlock = await lock(path, options).catch((error: unknown) => {
      if (!hasCode(error, "ELOCKED")) throw error;
    });
    if (unlock) return work().finally(() => unlock().catch(() => {}));
    await delay(POLL_MS);
    signal.throwIfAborted();
  }
}
