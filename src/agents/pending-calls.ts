import type { StepContext } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { Snapshot, ToolsRan } from "./facts.ts";
import { loopWarning } from "./progress.ts";
import type { Toolbox } from "./tools/toolbox.ts";
import { pendingCalls, resultsOf, since, turnsOf } from "./transcript.ts";
import type { WorkingCopy } from "./working-copy.ts";

const REBUILT =
  "You were interrupted while your files were too large to save. They were rebuilt from the last save, repeating " +
  "any calls of yours since then, so later changes may differ or be missing. Check your changes before you finish.";

/** The calls of a reply stand or fall together: after a crash they all run again, on the files as they were. */
export async function runPendingCalls(
  context: StepContext,
  toolbox: Toolbox,
  files: WorkingCopy,
): Promise<void> {
  const rebuilding = files.isUnsaved && files.isFresh;
  if (rebuilding) await rebuild(context.facts, toolbox, files);
  const calls = pendingCalls(context.facts);
  const results = await toolbox.run(calls, resultsOf(turnsOf(context.facts)));
  const warning = loopWarning(context.facts, calls);
  const { facts = [], excess } =
    toolbox.mayChangeFiles(calls) || files.isUnsaved ? await files.saveWithinLimits() : {};
  const obstacle = [rebuilding && REBUILT, excess].filter(Boolean).join("\n\n");
  const told = results.map((result, index) => {
    if (obstacle && result.tool === "finish") return { ...result, output: obstacle, failed: true };
    const notes = index === results.length - 1 ? [warning, obstacle].filter(Boolean) : [];
    return { ...result, output: [result.output, ...notes].join("\n\n") };
  });
  await context.record(ToolsRan({ results: told }), ...facts);
}

/** What no snapshot holds went with the last attempt's checkout, though the model takes it for done. */
async function rebuild(facts: readonly Fact[], toolbox: Toolbox, files: WorkingCopy): Promise<void> {
  // Only a snapshot ends the unsaved state, and an external agent's calls may lease nothing to take one of.
  await files.checkout();
  const turns = turnsOf(facts);
  const saved = turns.length - turnsOf(since(facts, Snapshot)).length;
  for (const [index, { calls }] of turns.entries()) {
    if (index >= saved) await toolbox.run(calls, resultsOf(turns.slice(0, index)));
  }
}
