import type { Reason } from "../core/results.ts";
import type { Entry, Standing } from "../steps/batch/input.ts";
import { standingsOf } from "../steps/batch/standings.ts";

export interface PlannedTask {
  readonly taskId: string;
  readonly title: string;
  readonly dependsOn: readonly string[];
  readonly branch: string;
  /** `queued` if it would run. */
  readonly status: Standing["status"];
  readonly reason: Reason | null;
  /** The length of the chain of tasks to run that ends in this one. Null if it would not run. */
  readonly wave: number | null;
}

/** Each task after its prerequisites. */
export function previewOf(entries: readonly Entry[]): PlannedTask[] {
  const standings = standingsOf(entries, [], () => undefined);
  const waves = new Map<string, number>();
  return entries.map(({ task: { id, title, dependsOn }, branch }) => {
    const { status = "queued", reason = null } = standings.get(id) ?? {};
    if (status === "queued")
      waves.set(id, 1 + Math.max(0, ...dependsOn.map((other) => waves.get(other) ?? 0)));
    return { taskId: id, title, dependsOn, branch, status, reason, wave: waves.get(id) ?? null };
  });
}
