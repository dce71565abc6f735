import { hasSettled, pilotViewer } from "../client/pilot-summary.ts";
import type { Project } from "../client/project.ts";
import { ticks } from "../client/ticks.ts";
import type { Cli } from "./cli.ts";
import { liveDisplay } from "./live.ts";
import { noteShown } from "./repeated-approval.ts";
import { describePilot, pilotProgress } from "./views/pilot.ts";

const REFRESH_MS = 500;

export async function showPilot(cli: Cli, project: Project, runId: string, watch: boolean): Promise<void> {
  const { engine } = project;
  const view = pilotViewer(engine, runId);
  let { summary } = await view();
  if (watch) {
    const live = await liveDisplay(cli);
    let shown = "";
    for await (const _ of ticks(engine, runId, REFRESH_MS)) {
      ({ summary } = await view());
      if (hasSettled(summary)) break;
      const standing = JSON.stringify(summary.tasks.map(({ status, steps }) => [status, steps]));
      if (live.drawn) live.show(pilotProgress(summary));
      else if (standing !== shown) cli.say(`${pilotProgress(summary)}\n`);
      shown = standing;
    }
    live.close();
  }
  cli.print(summary, () => describePilot(summary));
  await noteShown(project, summary.tasks);
}
