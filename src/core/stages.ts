import type { RunView, StepContext } from "./context.ts";
import { defineFact } from "./facts.ts";

export type StageStatus = "pending" | "running" | "completed" | "failed";

/** The whole of a run's metadata, as last set. */
export const Metadata = defineFact<Readonly<Record<string, unknown>>>("metadata");

export function metadataOf(run: RunView): Readonly<Record<string, unknown>> {
  return run.latest(Metadata) ?? {};
}

/** Sets these keys for every later step, and keeps the others. */
export function setMetadata(context: StepContext, values: Readonly<Record<string, unknown>>): Promise<void> {
  return context.record(Metadata({ ...metadataOf(context), ...values }));
}

/** A step that ends with the outcome `failed` has failed, though its run may go on. */
export function statusAfter(outcome: string): "completed" | "failed" {
  return outcome === "failed" ? "failed" : "completed";
}

export function stageStatus(run: RunView & { readonly step?: string }, name: string): StageStatus {
  if (run.step === name) return "running";
  const outcome = Object.hasOwn(run.outcomes, name) ? run.outcomes[name] : undefined;
  return outcome === undefined ? "pending" : statusAfter(outcome);
}

/** Those of the named stages that have not completed. */
export function missingStages(run: RunView, names: readonly string[]): string[] {
  return names.filter((name) => stageStatus(run, name) !== "completed");
}
