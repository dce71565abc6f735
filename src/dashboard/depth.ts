import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../client/project.ts";
import { capacityOf } from "../client/queues.ts";

/** Jobs on all queues together. */
export interface DepthSample {
  readonly at: number;
  readonly waiting: number;
  readonly active: number;
}

const INTERVAL_MS = 2000;
const SAMPLES_KEPT = 450;

/** The last quarter of an hour, in a list that keeps itself current. Redis holds no history of its queues. */
export function sampleDepth(project: Project, signal: AbortSignal): readonly DepthSample[] {
  const samples: DepthSample[] = [];
  const sample = async () => {
    const { queues } = await capacityOf(project);
    const waiting = queues.reduce((sum, queue) => sum + queue.waiting + queue.delayed, 0);
    const active = queues.reduce((sum, queue) => sum + queue.active, 0);
    if (samples.push({ at: Date.now(), waiting, active }) > SAMPLES_KEPT) samples.shift();
  };
  void (async () => {
    // A sample that fails is a gap in a chart.
    for (; !signal.aborted; await sleep(INTERVAL_MS, undefined, { ref: false }))
      await sample().catch(() => {});
  })();
  return samples;
}
