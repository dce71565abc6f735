import type { StepContext } from "../../core/context.ts";
import { SetupError } from "../../core/errors.ts";
import type { Reason } from "../../core/results.ts";
import type { RunState } from "../../core/state.ts";
import { taskKey } from "../../plans/ids.ts";
import { type Assignment, type Base, listingOf, type Prerequisite } from "../assignment.ts";
import { workspaceOf } from "../host.ts";
import { Journals } from "../journals.ts";
import { greenWorkOf, startingPoint } from "../starting-point.ts";
import type { Batch, Entry } from "./input.ts";
import type { Placed, Standings } from "./standings.ts";

type Context = StepContext<Batch>;

/** Gives a task to a child: the run that it has by now, or a new one. Safe to repeat. */
export async function place(context: Context, entry: Entry, standings: Standings): Promise<Placed> {
  try {
    return await handOver(context, entry, standings);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    // One task's trouble, such as a run of a workflow that has changed since, must not end the rest.
    return { taskId: entry.task.id, refusal: { code: "environment", message: error.message } };
  }
}

async function handOver(context: Context, entry: Entry, standings: Standings): Promise<Placed> {
  const { task, branch, replaces } = entry;
  const taskId = task.id;
  const run = await context.use(Journals).latestOf(taskKey(taskId));
  if (run && run.id !== replaces) return { taskId, child: await takeOver(context, entry, run) };

  const base = await baseFor(context, entry, standings);
  if ("code" in base) return { taskId, refusal: base };
  const { plan, settings, overrides, workflow } = context.input;
  const input: Assignment = { task, plan, settings, overrides, base, branch };
  const child = `${taskId}.${context.visitId}`;
  await context.children.start(child, { workflow, input, ...listingOf(input) });
  return { taskId, child };
}

async function takeOver({ children, runId }: Context, { retry }: Entry, run: RunState): Promise<string> {
  const name = run.parent?.runId === runId ? run.parent.name : run.id;
  await children.adopt(name, run.id);
  if (run.id === retry?.runId && run.retries === retry.retries) await children.retry(name, retry.changes);
  await children.resume(name);
  return name;
}

async function baseFor(context: Context, entry: Entry, standings: Standings): Promise<Base | Reason> {
  const wanted: Prerequisite[] = [...(entry.prerequisites ?? [])];
  for (const id of entry.task.dependsOn) {
    const runId = standings.get(id)?.runId;
    if (runId === undefined) continue;
    const run = await context.use(Journals).find(runId);
    if (run?.ending?.status !== "passed") {
      return { code: "dependency", message: `It depends on ${id}, which has been taken up again.` };
    }
    const work = greenWorkOf(run);
    if (work) wanted.push(work);
  }
  if (wanted.length === 0) return context.input.base;

  const workspace = await workspaceOf(context);
  for (const { commit } of [context.input.base, ...wanted]) await workspace.obtain(commit);
  const base = await startingPoint(workspace.repository, context.input.base, wanted);
  if ("kind" in base) return base.reason;
  await workspace.keep("bases", base.commit);
  return base;
}
