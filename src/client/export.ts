import type { RunEvent } from "../core/events.ts";
import { isFact } from "../core/facts.ts";
import { metadataOf } from "../core/stages.ts";
import { viewOf } from "../core/state.ts";
import type { Engine } from "../engine/engine.ts";
import { type Message, Sent } from "../steps/messages.ts";
import { RunReader } from "./reader.ts";
import { resultOf, type RunResult } from "./result.ts";
import type { Stage } from "./stages.ts";
import { Tally } from "./tally.ts";

const EXPORT_FORMAT = 1;

/** Everything that is known of a run and its branches. */
export interface RunExport {
  readonly formatVersion: number;
  readonly result: RunResult;
  readonly input: unknown;
  readonly metadata: Readonly<Record<string, unknown>>;
  /** By name, each with the output of its last completed visit. */
  readonly stages: Readonly<Record<string, Stage & { readonly output: unknown }>>;
  readonly messages: readonly Message[];
  /** In order of time. `journal` and `seq` say which journal holds an event, and where. */
  readonly events: readonly (RunEvent & { readonly journal: string; readonly seq: number })[];
}

export async function exportRun(engine: Engine, runId: string): Promise<RunExport> {
  const reader = new RunReader(engine, runId);
  const entries = await reader.read();
  const tally = new Tally();
  for (const entry of entries) tally.add(entry);
  const result = resultOf(reader.run, reader.branches, tally);
  const stages = result.stages.list.map((stage) => [
    stage.name,
    { ...stage, output: tally.stages.outputs.get(stage.name) ?? null },
  ]);
  return {
    formatVersion: EXPORT_FORMAT,
    result,
    input: reader.run.input,
    metadata: metadataOf(viewOf(reader.run)),
    stages: Object.fromEntries(stages),
    messages: entries.flatMap(({ event }) => ("data" in event && isFact(event, Sent) ? [event.data] : [])),
    events: entries.map(({ event, journal, seq }) => ({ journal, seq, ...event })),
  };
}
