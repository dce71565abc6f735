import { isSettled, type RunState } from "../core/state.ts";
import type { Engine } from "../engine/engine.ts";
import { type LogLine, logLineOf } from "./log.ts";
import { RunReader } from "./reader.ts";
import { resultOf, type RunResult } from "./result.ts";
import { Tally } from "./tally.ts";
import { ticks } from "./ticks.ts";

const POLL_MS = 150;

export interface RunUpdate {
  readonly run: RunState;
  readonly result: RunResult;
  /** Whether anything was journalled since the last update. */
  readonly changed: boolean;
  /** The lines since the last update. */
  readonly lines: readonly LogLine[];
  readonly adr: string | undefined;
}

/** Each call of the function that this returns reads only what is new. */
export function runViewer(engine: Engine, runId: string): () => Promise<RunUpdate> {
  const reader = new RunReader(engine, runId);
  const tally = new Tally();
  return async () => {
    const entries = await reader.read();
    for (const entry of entries) tally.add(entry);
    return {
      run: reader.run,
      result: resultOf(reader.run, reader.branches, tally),
      changed: entries.length > 0,
      lines: entries.flatMap((entry) => logLineOf(entry) ?? []),
      adr: tally.design?.markdown,
    };
  };
}

export function viewRun(engine: Engine, runId: string): Promise<RunUpdate> {
  return runViewer(engine, runId)();
}

/** The run's whole story so far, then what follows, until it settles or the signal aborts. */
export async function* watchRun(
  engine: Engine,
  runId: string,
  signal?: AbortSignal,
): AsyncGenerator<RunUpdate> {
  const view = runViewer(engine, runId);
  for await (const _ of ticks(engine, runId, POLL_MS, signal)) {
    const update = await view();
    yield update;
    if (isSettled(update.result.status)) return;
  }
}
