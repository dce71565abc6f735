import { type Queue, queues } from "../core/step.ts";
import type { NamedCooldown } from "../engine/cooldowns.ts";
import type { QueueCounts, QueueSwitch } from "../engine/jobs.ts";
import type { WorkerInfo } from "../engine/presence.ts";
import type { Project } from "./project.ts";

export { type Queue, queues };

export interface QueueState extends QueueCounts {
  readonly name: Queue;
  readonly pausedBy: string | null;
  /** How many workers serve it. */
  readonly workers: number;
}

/** Whatever, outside a run, decides whether it can move. */
export interface Capacity {
  readonly queues: readonly QueueState[];
  readonly workers: readonly WorkerInfo[];
  /** Providers that are not being called, and until when. */
  readonly pauses: readonly NamedCooldown[];
  readonly queueSwitches: readonly QueueSwitch[];
}

export async function capacityOf({ engine }: Project): Promise<Capacity> {
  const [workers, pauses, queueSwitches, counts] = await Promise.all([
    engine.workers(),
    engine.cooldowns.list(),
    engine.jobs.switches(),
    Promise.all(queues.map(async (name) => ({ name, ...(await engine.countJobs(name)) }))),
  ]);
  const states = counts.map((count) => ({
    ...count,
    pausedBy: (count.paused && queueSwitches.find(({ queue }) => queue === count.name)?.by) || null,
    workers: workers.filter(({ concurrency }) => count.name in concurrency).length,
  }));
  return { queues: states, workers, pauses, queueSwitches };
}

export function setQueuePaused({ engine, user }: Project, name: Queue, paused: boolean): Promise<void> {
  return engine.jobs.setPaused(name, paused, user);
}
