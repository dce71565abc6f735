import { messageOf } from "../core/errors.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import { within } from "../engine/within.ts";
import { Artifacts } from "./artifacts.ts";
import type { Project } from "./project.ts";
import { type RunUpdate, viewRun, watchRun } from "./watch.ts";
import { startWorker } from "./work.ts";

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
  return last;
}

/** Hosts a worker for one run for as long as `watch` takes. An interrupt does not wait for a Redis that is down. */
export async function whileWorking(
  project: Project,
  run: RunState,
  { work = true, signal }: Pick<FollowOptions, "work" | "signal">,
  watch: () => Promise<void>,
): Promise<void> {
  const worker =
    work && !isSettled(statusOf(run)) ? await startWorker(project, { onlyRun: run.id }) : undefined;
  const interrupted = new Promise<void>((resolve) => {
    if (signal?.aborted) resolve();
    signal?.addEventListener("abort", () => resolve(), { once: true });
  });
  try {
    const watching = watch();
    // After a pause, a step may still be on its way to the record that lets it stop without waste.
    await Promise.race([watching.then(() => worker?.drain()), interrupted]);
    await Promise.all([worker?.close(), within(500, [watching])]);
  } finally {
    await worker?.close();
  }
}

/** The journal is the record, so a full disk or a read-only folder is no reason to stop the work. */
export async function publishOrSay({ note }: Project, publish: () => Promise<void>): Promise<void> {
  await publish().catch((error: unknown) => note(`Could not update artifacts/: ${messageOf(error)}`));
}

/** Brings a run's artifacts up to date once, as after a command that changed it. */
export async function publishRun(project: Project, runId: string): Promise<RunUpdate> {
  const update = await viewRun(project.engine, runId);
  await publishOrSay(project, () => new Artifacts(project).publish(update));
  return update;
}
