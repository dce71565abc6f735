import { ensureWorker } from "../client/background.ts";
import { publishRun } from "../client/follow.ts";
import { requireRun } from "../client/lookup.ts";
import type { Project } from "../client/project.ts";
import { isSettled, type RunState, statusOf } from "../core/state.ts";
import type { Cli } from "./cli.ts";

/** Does something to a run and says how it then stands. If that lets it go on, it goes on in the background. */
export async function act(
  cli: Cli,
  project: Project,
  name: string,
  action: (project: Project, run: RunState) => Promise<RunState>,
): Promise<void> {
  const run = await action(project, await requireRun(project, name));
  const { result } = await publishRun(project, run.id);
  const goesOn = !isSettled(statusOf(run)) && (await ensureWorker(project, run));
  cli.print(result, () =>
    goesOn
      ? `${run.id} goes on in the background.\n\nNext: greenbranch logs ${run.id} -f`
      : `${run.id} is ${result.status}.`,
  );
}
