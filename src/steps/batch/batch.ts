import type { StepContext } from "../../core/context.ts";
import { type Halt, type Wait, wait } from "../../core/results.ts";
import { step } from "../../core/step.ts";
import type { Prerequisite } from "../assignment.ts";
import { Journals } from "../journals.ts";
import { greenWorkOf } from "../starting-point.ts";
import type { Batch } from "./input.ts";
import { place } from "./place.ts";
import { Placed, readyEntries, reasonToStop, shortfall, type Standings, standingsOf } from "./standings.ts";

export interface BatchOutput {
  readonly placements: readonly Placed[];
  /** The work that passed, each after its prerequisites. */
  readonly green: readonly Prerequisite[];
  /** How the run should end, unless every task has passed. */
  readonly halt?: Halt;
}

type Context = StepContext<Batch>;

/**
 * Runs each task as a child, as many at once as allowed, each from its prerequisites' green commits.
 * It completes however the tasks end, so that later steps can still work with those that passed.
 */
export function batch() {
  return step({
    kind: "batch",
    async run(context: Context) {
      const { entries, concurrency } = context.input;
      for (;;) {
        const standings = standingsOf(entries, context.recorded(Placed), (name) =>
          context.children.get(name),
        );
        const stop = reasonToStop(entries, standings, context.runId);
        if (stop) {
          await pauseChildren(context);
          return conclude(context, standings, stop);
        }
        const running = [...standings.values()].filter(({ status }) => status === "running").length;
        const [next] = running < concurrency ? readyEntries(entries, standings, concurrency) : [];
        if (!next && running > 0) return wait("Waiting for its tasks.");
        if (!next)
          return (
            waitForAnswers(standings) ?? conclude(context, standings, shortfall(standings, context.runId))
          );
        context.signal.throwIfAborted();
        await context.record(Placed(await place(context, next, standings)));
      }
    },
  });
}

/** The batch stays open, so that an answer frees the task's dependents and its cap still binds them. */
function waitForAnswers(standings: Standings): Wait | undefined {
  const asking = [...standings].filter(([, standing]) => standing.asking).map(([taskId]) => taskId);
  if (asking.length === 0) return undefined;
  return wait(`Waiting for a person to answer ${asking.join(", ")}.`, { needs: "approval" });
}

async function pauseChildren(context: Context): Promise<void> {
  for (const placement of context.recorded(Placed)) {
    if ("child" in placement && context.children.get(placement.child)?.status === "running") {
      await context.children.pause(placement.child);
    }
  }
}

async function conclude(context: Context, standings: Standings, halt: Halt | undefined) {
  const green: Prerequisite[] = [];
  for (const { status, runId } of standings.values()) {
    const work = status === "passed" && runId && greenWorkOf(await context.use(Journals).find(runId));
    if (work) green.push(work);
  }
  const output: BatchOutput = { placements: context.recorded(Placed), green, halt };
  return { outcome: halt ? "incomplete" : "passed", output } as const;
}
