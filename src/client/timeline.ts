import type { Queue } from "../core/step.ts";
import type { Entry } from "./reader.ts";

export interface Attempt {
  readonly worker: string;
  readonly startedAt: number;
  endedAt?: number;
  end?: "completed" | "errored" | "waiting" | "released" | "lost" | "stopped";
  /** The error, or what it waits for. */
  note?: string;
}

export interface TimelineVisit {
  readonly step: string;
  readonly queue: Queue;
  /** Whether it ran beside others, under one step of the workflow. */
  readonly isBranch: boolean;
  /** Its place among the visits to this step, from 1. */
  readonly number: number;
  readonly startedAt: number;
  endedAt?: number;
  /** The step's outcome, or the status with which the run ended in it. */
  outcome?: string;
  readonly attempts: Attempt[];
}

/** Folds the visits of a run and its branches, and the attempts within each. */
export class Timeline {
  readonly visits: TimelineVisit[] = [];
  readonly #runId: string;
  readonly #latest = new Map<string, TimelineVisit>();

  constructor(runId: string) {
    this.#runId = runId;
  }

  add(entry: Entry): void {
    const { event, journal } = entry;
    const visit = this.#latest.get(journal);
    const endAttempt = (end: Attempt["end"], note?: string) => {
      const attempt = visit?.attempts.at(-1);
      if (attempt && !attempt.end) Object.assign(attempt, { endedAt: event.at, end, note });
    };
    const endVisit = (outcome: string) => {
      if (visit && !visit.outcome) Object.assign(visit, { endedAt: event.at, outcome });
    };

    switch (event.type) {
      case "step.entered":
        return void this.#begin(entry);
      case "step.claimed":
        endAttempt("lost");
        // A retry may go on with the visit in which the run had ended.
        return void (visit && !visit.outcome ? visit : this.#begin(entry)).attempts.push({
          worker: event.worker,
          startedAt: event.at,
        });
      case "step.errored":
        return endAttempt("errored", event.message);
      case "step.waiting":
        return endAttempt("waiting", event.why);
      case "step.released":
        return endAttempt("released");
      case "step.completed":
        endAttempt("completed");
        return endVisit(event.outcome);
      case "run.ended":
        endAttempt("stopped");
        return endVisit(event.status);
      default:
    }
  }

  #begin({ event, journal, step, queue, number }: Entry): TimelineVisit {
    const visit = {
      step,
      queue,
      number,
      isBranch: journal !== this.#runId,
      startedAt: event.at,
      attempts: [],
    };
    this.visits.push(visit);
    this.#latest.set(journal, visit);
    return visit;
  }
}
