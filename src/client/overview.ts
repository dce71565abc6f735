import type { RunStatus } from "../core/context.ts";
import { type Queue, queues } from "../core/step.ts";
import type { NamedCooldown } from "../engine/cooldowns.ts";
import type { QueueCounts } from "../engine/jobs.ts";
import type { RunSummary } from "../engine/listing.ts";
import type { WorkerInfo } from "../engine/presence.ts";
import type { Project } from "./project.ts";

export interface Overview {
  readonly counts: Readonly<Record<RunStatus, number>>;
  /** The newest first. */
  readonly runs: readonly RunSummary[];
  readonly queues: readonly (QueueCounts & { readonly name: Queue })[];
  readonly workers: readonly WorkerInfo[];
  /** Providers that are not being called, and until when. */
  readonly pauses: readonly NamedCooldown[];
}

export async function overviewOf({ engine }: Project, limit = 20): Promise<Overview> {
  const [counts, runs, workers, pauses, queueCounts] = await Promise.all([
    engine.countRuns(),
    engine.list({ limit }),
    engine.workers(),
    engine.cooldowns.list(),
    Promise.all(queues.map(async (name) => ({ name, ...(await engine.countJobs(name)) }))),
  ]);
  return { counts, runs, queues: queueCounts, workers, pauses };
}
