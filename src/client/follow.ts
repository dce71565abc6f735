import { messageOf } from "../core/errors.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import { within } from "../engine/within.ts";
import { Artifacts } from "./artifacts.ts";
import { Courier } from "./courier.ts";
import { destinationOf } from "./delivery-facts.ts";
import { hasSettled, isPilotRun, type PilotSummary, type PilotUpdate, pilotViewer } from "./pilot-summary.ts";
import type { Project } from "./project.ts";
import type { RunResult } from "./result.ts";
import { ticks } from "./ticks.ts";
import { type RunUpdate, viewRun, watchRun } from "./watch.ts";
import { startWorker } from "./work.ts";

const PILOT_POLL_MS = 250;

export interface FollowOptions {
  /** False leaves the steps to other workers. */
  readonly work?: boolean;
  readonly onUpdate?: (update: RunUpdate) => void;
  /** Hands the work back at once. The run itself is left as it is, to be continued. */
  readonly signal?: AbortSignal;
}

/** Works on a run and keeps its artifacts current, until it settles. */
export async function followRun(
  project: Project,
  run: RunState,
  options: FollowOptions = {},
): Promise<RunUpdate> {
  const artifacts = new Artifacts(project);
  let last = await viewRun(project.engine, run.id);
  await whileWorking(project, run, options, async () => {
    for await (last of watchRun(project.engine, run.id, options.signal)) {
      await publishOrSay(project, () => artifacts.publish(last));
      options.onUpdate?.(last);
    }
  });
  const destination = destinationOf(last.run);
  if (!destination || last.result.status !== "passed" || options.signal?.aborted) return last;
  await new Courier(project).send(last.run, destination);
  return publishRun(project, run.id);
}

export interface FollowPilotOptions extends FollowOptions {
  readonly onSummary?: (summary: PilotSummary) => void;
}

/** As `followRun`, for a pilot and all its tasks. `onUpdate` hears of each of these runs. */
export async function followPilot(
  project: Project,
  run: RunState,
  options: FollowPilotOptions = {},
): Promise<PilotUpdate> {
  const publish = pilotPublisher(project, run.id, options.onUpdate);
  let last = await publish();
  await whileWorking(project, run, options, async () => {
    for await (const _ of ticks(project.engine, run.id, PILOT_POLL_MS, options.signal)) {
      last = await publish();
      options.onSummary?.(last.summary);
      if (hasSettled(last.summary)) return;
    }
  });
  if (options.signal?.aborted) return last;
  const destination = destinationOf(last.run);
  // After a cancellation or an emergency stop, nothing more should leave the machine.
  if (!destination || last.summary.status === "paused" || last.summary.status === "cancelled")
    return publish();
  const courier = new Courier(project);
  for (const { status, runId } of last.summary.tasks) {
    if (status === "passed" && runId) await courier.send(await project.engine.find(runId), destination);
  }
  return publishPilot(project, run.id);
}

function pilotPublisher(project: Project, runId: string, onUpdate?: FollowOptions["onUpdate"]) {
  const artifacts = new Artifacts(project);
  const view = pilotViewer(project.engine, runId, async (update) => {
    await publishOrSay(project, () => artifacts.publish(update));
    onUpdate?.(update);
  });
  return async (): Promise<PilotUpdate> => {
    const update = await view();
    await publishOrSay(project, () => artifacts.publishSummary(update));
    return update;
  };
}

/** As `publishRun`, for a pilot and all its tasks. */
function publishPilot(project: Project, runId: string): Promise<PilotUpdate> {
  return pilotPublisher(project, runId)();
}

/** Hosts a worker for one run for as long as `watch` takes. An interrupt does not wait for a Redis that is down. */
async function whileWorking(
  project: Project,
  run: RunState,
  { work = true, signal }: Pick<FollowOptions, "work" | "signal">,
  watch: () => Promise<void>,
): Promise<void> {
  const worker =
    work && !isSettled(statusOf(run)) ? await startWorker(project, { onlyRun: run.id }) : undefined;
  // One signal may serve many runs, so its listener must not outlive this one.
  const over = new AbortController();
  const interrupted = new Promise<void>((resolve) => {
    if (signal?.aborted) resolve();
    signal?.addEventListener("abort", () => resolve(), { signal: over.signal });
  });
  try {
    const watching = watch();
    // After a pause, a step may still be on its way to the record that lets it stop without waste.
    await Promise.race([watching.then(() => worker?.drain()), interrupted]);
    await Promise.all([worker?.close(), within(500, [watching])]);
  } finally {
    over.abort();
    await worker?.close();
  }
}

/** The journal is the record, so a full disk or a read-only folder is no reason to stop the work. */
async function publishOrSay({ note }: Project, publish: () => Promise<void>): Promise<void> {
  await publish().catch((error: unknown) => note(`Could not update artifacts/: ${messageOf(error)}`));
}

/** Brings a run's artifacts up to date once, as after a command that changed it. */
export async function publishRun(project: Project, runId: string): Promise<RunUpdate> {
  const update = await viewRun(project.engine, runId);
  await publishOrSay(project, () => new Artifacts(project).publish(update));
  return update;
}

/** Publishes a pilot or any other run, and gives what `--json` prints of it. */
export async function publishAny(project: Project, run: RunState): Promise<RunResult | PilotSummary> {
  return isPilotRun(run)
    ? (await publishPilot(project, run.id)).summary
    : (await publishRun(project, run.id)).result;
}
