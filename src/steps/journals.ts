import { defineService } from "../core/context.ts";
import type { RunState } from "../core/state.ts";

/** Lets a step read the project's other runs. */
export interface Journals {
  find(runId: string): Promise<RunState | undefined>;
  latestOf(subject: string): Promise<RunState | undefined>;
}

export const Journals = defineService<Journals>("journals");
