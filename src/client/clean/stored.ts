import { SetupError } from "../../core/errors.ts";
import type { RunState } from "../../core/state.ts";
import type { Engine } from "../../engine/engine.ts";
import type { RunSummary } from "../../engine/summary.ts";

/** A journal holds whole conversations, so few are read at once. */
const PAGE_SIZE = 50;

/** Each listed run that `wanted` accepts, newest first. Only a page of them is in memory at a time. */
export async function* storedRuns(
  engine: Engine,
  wanted: (summary: RunSummary) => boolean | Promise<boolean>,
): AsyncGenerator<RunState> {
  for await (const page of summaryPages(engine)) {
    const runs = page.map(async (summary) =>
      (await wanted(summary)) ? engine.find(summary.runId) : undefined,
    );
    yield* (await Promise.all(runs)).filter((run) => run !== undefined);
  }
}

/** Pages overlap by one, which shows whether the list has shifted. What a missed run needs would be deleted. */
async function* summaryPages(engine: Engine): AsyncGenerator<RunSummary[]> {
  let last: RunSummary | undefined;
  for (let offset = 0; ; offset += PAGE_SIZE - 1) {
    const page = await engine.list({ offset, limit: PAGE_SIZE });
    const overlap = page.findIndex(({ runId }) => runId === last?.runId);
    if (last && overlap === -1)
      throw new SetupError("The list of runs changed while it was read. Nothing was removed: try again.");
    yield page.slice(overlap + 1);
    if (page.length < PAGE_SIZE) return;
    last = page.at(-1);
  }
}
