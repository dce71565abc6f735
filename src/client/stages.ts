import { type StageStatus, statusAfter } from "../core/stages.ts";
import type { Entry } from "./reader.ts";

export interface Stage {
  /** A step of a branch is named by its path, such as `prepare/design`. */
  readonly name: string;
  /** Of the latest visit. A stage that needs a person is `blocked`. */
  readonly status: Exclude<StageStatus, "pending"> | "blocked" | "cancelled";
  readonly outcome: string | null;
  readonly error: string | null;
  readonly visits: number;
  /** Of all visits, up to the last event. */
  readonly durationMs: number;
}

/** The stages that a run has entered, in the order in which it first did. */
export interface StageSummary {
  readonly total: number;
  readonly completed: number;
  readonly failed: number;
  readonly list: readonly Stage[];
}

/** Folds the steps of a run and its branches. */
export class Stages {
  readonly outputs = new Map<string, unknown>();
  readonly #stages = new Map<string, Stage>();
  readonly #changedAt = new Map<string, number>();

  get summary(): StageSummary {
    const list = [...this.#stages.values()];
    const count = (wanted: Stage["status"]) => list.filter(({ status }) => status === wanted).length;
    return { total: list.length, completed: count("completed"), failed: count("failed"), list };
  }

  add({ event, branch, step }: Entry): void {
    if (event.type === "run.retried" && event.restart) {
      this.#stages.clear();
      this.outputs.clear();
    }
    const name = [...(branch?.split("/").slice(1, -1) ?? []), step].join("/");
    const stage = this.#stages.get(name);
    const set = (changes: Pick<Stage, "status"> & Partial<Stage>) => {
      const { visits = 0, durationMs = 0 } = stage ?? {};
      const spent = stage?.status === "running" ? event.at - (this.#changedAt.get(name) ?? event.at) : 0;
      this.#stages.set(name, {
        name,
        outcome: null,
        error: null,
        visits,
        durationMs: durationMs + spent,
        ...changes,
      });
      this.#changedAt.set(name, event.at);
    };

    if (event.type === "step.entered") {
      set({ status: "running", visits: (stage?.visits ?? 0) + 1 });
    } else if (event.type === "step.claimed") {
      set({ status: "running" });
    } else if (event.type === "step.completed") {
      set({ status: statusAfter(event.outcome), outcome: event.outcome });
      this.outputs.set(name, event.output);
    } else if (event.type === "step.waiting" && event.needs) {
      set({ status: "blocked" });
    } else if (event.type === "run.ended" && event.status !== "passed" && stage) {
      // A route or a limit can end the run after its last step has completed.
      if (stage.outcome === null) set({ status: event.status, error: event.reason?.message ?? null });
    }
  }
}
