import { setTimeout as sleep } from "node:timers/promises";

/** Redis may be down, and closing must not hang on it. */
export async function within(ms: number, work: Promise<unknown>[]): Promise<void> {
  const settled = new AbortController();
  await Promise.race([Promise.allSettled(work), sleep(ms, undefined, { signal: settled.signal })]);
  settled.abort();
}
