import type { Project } from "../client/project.ts";
import { capacityOf, type QueueState } from "../client/queues.ts";
import { trendsOf } from "../client/run-list.ts";

/** Labels hold only names of our own, so none needs escaping. */
type Sample = readonly [labels: string, value: number];

/** Prometheus's text format. */
export async function metricsOf(project: Project): Promise<string> {
  const [counts, { queues, pauses }, { spentUsd }] = await Promise.all([
    project.engine.countRuns(),
    capacityOf(project),
    trendsOf(project),
  ]);
  const byQueue = (value: (queue: QueueState) => number) =>
    queues.map((queue): Sample => [`{queue="${queue.name}"}`, value(queue)]);
  const runs = Object.entries(counts).map(([status, count]): Sample => [`{status="${status}"}`, count]);
  const jobs = queues.flatMap((queue) =>
    (["waiting", "active", "delayed"] as const).map((state): Sample => [
      `{queue="${queue.name}",state="${state}"}`,
      queue[state],
    ]),
  );
  const waits = byQueue(({ waitingSince }) =>
    waitingSince ? Math.max(0, Date.now() - waitingSince) / 1000 : 0,
  );
  return [
    family("runs", "Stored runs.", runs),
    family("spent_usd", "Dollars spent by the stored runs.", [["", spentUsd]]),
    family("queue_jobs", "Jobs on each queue.", jobs),
    family(
      "queue_failed_attempts_total",
      "Attempts that threw.",
      byQueue(({ failed }) => failed),
    ),
    family("queue_oldest_wait_seconds", "How long the next job has been due.", waits),
    family(
      "queue_paused",
      "1 while the queue is paused.",
      byQueue(({ paused }) => Number(paused)),
    ),
    family(
      "queue_workers",
      "Live workers that serve the queue.",
      byQueue(({ workers }) => workers),
    ),
    family("provider_pauses", "Providers that are not being called.", [["", pauses.length]]),
  ].join("");
}

function family(suffix: string, help: string, samples: readonly Sample[]): string {
  const name = `greenbranch_${suffix}`;
  const type = name.endsWith("_total") ? "counter" : "gauge";
  const lines = samples.map(([labels, value]) => `${name}${labels} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join("")}`;
}
