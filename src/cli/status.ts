import { setTimeout as sleep } from "node:timers/promises";
import type { LogLine } from "../client/log.ts";
import { requireRun } from "../client/lookup.ts";
import { overviewOf } from "../client/overview.ts";
import type { Project } from "../client/project.ts";
import { viewRun, watchRun } from "../client/watch.ts";
import type { Cli } from "./cli.ts";
import { formatLogLine } from "./views/log.ts";
import { describeOverview } from "./views/overview.ts";
import { describeRun, progressLine } from "./views/run.ts";

const refreshMs = 500;

export async function showOverview(cli: Cli, project: Project, watch: boolean): Promise<void> {
  let overview = await overviewOf(project);
  if (watch) {
    const live = (await import("./live.ts")).liveDisplay(cli);
    const signal = cli.catchInterrupt();
    for (let shown = ""; !signal.aborted; await sleep(refreshMs)) {
      // Redis may be down, and Ctrl-C must not wait for it.
      overview = await Promise.race([overviewOf(project), sleep(refreshMs, overview)]);
      const state = JSON.stringify(overview);
      if (live.drawn) live.show(describeOverview(overview));
      else if (state !== shown) cli.say(`${describeOverview(overview)}\n`);
      shown = state;
    }
    live.close();
  }
  cli.print(overview, () => describeOverview(overview));
}

export async function showRun(cli: Cli, project: Project, name: string, watch: boolean): Promise<void> {
  const { id } = await requireRun(project, name);
  if (watch) {
    const live = (await import("./live.ts")).liveDisplay(cli);
    for await (const update of watchRun(project.engine, id)) {
      if (live.drawn) live.show(progressLine(update));
      else if (update.lines.some(({ level }) => level !== "debug")) cli.say(progressLine(update));
    }
    live.close();
  }
  const update = await viewRun(project.engine, id);
  const text = cli.flags.json ? "" : await describeRun(update, project.repository);
  cli.print(update.result, () => text);
}

export async function showLog(cli: Cli, project: Project, name: string, follow: boolean): Promise<void> {
  let all: LogLine[] = [];
  for await (const { lines } of watchRun(project.engine, (await requireRun(project, name)).id)) {
    if (cli.flags.json) all = all.concat(lines);
    else cli.print(lines, () => lines.map(formatLogLine).join("\n"));
    if (!follow) break;
  }
  if (cli.flags.json) cli.print(all, () => "");
}
