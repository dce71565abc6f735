import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "../engine/engine.ts";

/**
 * The moments at which to look at a run: now, after each interval, and as soon as it settles.
 * Once the signal has aborted, there is one more.
 */
export async function* ticks(engine: Engine, runId: string, intervalMs: number, signal?: AbortSignal) {
  let settled: AbortController | undefined;
  for (yield; !signal?.aborted; yield) {
    // A run that has settled can be resumed before anyone sees it so.
    if (!settled || settled.signal.aborted) {
      const notice = (settled = new AbortController());
      const wake = () => notice.abort();
      engine.settled(runId).then(wake, wake);
    }
    await sleep(intervalMs, undefined, { signal: settled.signal }).catch(() => {});
  }
}
