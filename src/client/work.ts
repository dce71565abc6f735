import { availableParallelism } from "node:os";
import { type Queue, queues } from "../core/step.ts";
import type { Worker } from "../engine/worker.ts";
import { Host } from "../steps/host.ts";
import { Journals } from "../steps/journals.ts";
import type { Project } from "./project.ts";
import { redactorOf } from "./secrets.ts";

export interface WorkOptions {
  /** Default: all. */
  readonly queues?: readonly Queue[];
  /** Steps at once on each queue. */
  readonly concurrency?: number;
  /** Serves only this run and those below it. */
  readonly onlyRun?: string;
}

/** Agents mostly wait for a model, while gates use the cores. */
const defaultConcurrency: Record<Queue, number> = { agent: 20, gate: availableParallelism(), default: 50 };

export function startWorker(project: Project, options: WorkOptions = {}): Promise<Worker> {
  const { repository, home, env } = project;
  const limits = (options.queues ?? queues).map((queue) => [
    queue,
    options.concurrency ?? defaultConcurrency[queue],
  ]);
  return project.engine.work({
    concurrency: Object.fromEntries(limits),
    services: [[Host, { repository, home, env }], [Journals, project.engine], ...project.services],
    onlyRun: options.onlyRun,
    redact: (text) =>
      redactorOf(project).then(
        (redactor) => redactor.redact(text),
        () => `Its error cannot be shown, since ${repository.root} could not be searched for secrets.`,
      ),
  });
}
