import type { RunStatus } from "../core/context.ts";

export type Keys = ReturnType<typeof keysOf>;

/** Every Redis key and channel of one project. */
export function keysOf(project: string) {
  const prefix = `greenbranch:${project}`;
  return {
    queues: `${prefix}:queue`,
    journal: (runId: string) => `${prefix}:journal:${runId}`,
    summaries: `${prefix}:summaries`,
    runs: (status?: RunStatus) => `${prefix}:runs:${status ?? "all"}`,
    subjects: `${prefix}:subjects`,
    changes: `${prefix}:changes`,
    notices: `${prefix}:notices`,
    failures: `${prefix}:failures`,
    queueLog: `${prefix}:queue-log`,
    owed: `${prefix}:owed`,
    settled: `${prefix}:settled`,
    workers: `${prefix}:workers`,
    worker: (id: string) => `${prefix}:worker:${id}`,
    cooldowns: `${prefix}:cooldowns`,
    contents: `${prefix}:contents`,
    content: (format: number, sha256: string) => `${prefix}:content:v${format}:${sha256}`,
  };
}
