import { setTimeout as sleep } from "node:timers/promises";
import type { LogLine } from "../client/log.ts";
import { requireRun } from "../client/lookup.ts";
import { type Overview, overviewOf } from "../client/overview.ts";
import { isPilotRun } from "../client/pilot-summary.ts";
import type { Project } from "../client/project.ts";
import { capacityOf } from "../client/queues.ts";
import { standstillOf } from "../client/standstill.ts";
import { type RunUpdate, viewRun, watchRun } from "../client/watch.ts";
import { isSettled } from "../core/state.ts";
import type { Cli } from "./cli.ts";
import { liveDisplay } from "./live.ts";
import { showPilot } from "./pilot-status.ts";
import { noteShown } from "./repeated-approval.ts";
import { formatLogLine } from "./views/log.ts";
import { describeOverview } from "./views/overview.ts";
import { describeRun, progressLine } from "./views/run.ts";
import { describeStages } from "./views/stages.ts";

const REFRESH_MS = 500;

export async function showOverview(cli: Cli, project: Project, watch: boolean): Promise<void> {
  let overview = await overviewOf(project);
  if (watch) {
    const live = await liveDisplay(cli);
    const signal = cli.catchInterrupt();
    let asking: Promise<Overview> | undefined;
    for (let shown = ""; !signal.aborted; await sleep(REFRESH_MS)) {
      // Redis may be slow or down, and Ctrl-C must not wait for it.
      asking ??= overviewOf(project);
      const answer = await Promise.race([asking, sleep(REFRESH_MS)]);
      if (!answer) continue;
      [overview, asking] = [answer, undefined];
      const state = JSON.stringify(overview);
      if (live.drawn) live.show(describeOverview(overview));
      else if (state !== shown) cli.say(`${describeOverview(overview)}\n`);
      shown = state;
    }
    live.close();
  }
  cli.print(overview, () => describeOverview(overview));
  await noteShown(project, overview.runs);
}

export async function showRun(cli: Cli, project: Project, name: string, watch: boolean): Promise<void> {
  const run = await requireRun(project, name);
  const { id } = run;
  if (isPilotRun(run)) {
    await showPilot(cli, project, id, watch);
    const why = await whyStill(project, await viewRun(project.engine, id));
    return why ? cli.say(`\n${why}`) : undefined;
  }
  if (watch) {
    const live = await liveDisplay(cli);
    let said: string | undefined;
    for await (const update of watchRun(project.engine, id)) {
      const why = await whyStill(project, update);
      const text =
        progressLine({ ...update, result: { ...update.result, waitingFor: null } }) + (why ? `\n${why}` : "");
      if (live.drawn) live.show(text);
      else if (why !== said || update.lines.some(({ level }) => level !== "debug")) cli.say(text);
      said = why;
    }
    live.close();
  }
  const update = await viewRun(project.engine, id);
  const result = { ...update.result, waitingFor: (await whyStill(project, update)) ?? null };
  const text = cli.flags.json ? "" : await describeRun({ ...update, result }, project.repository);
  cli.print(result, () => `${describeStages(result.stages)}\n\n${text}`);
  await noteShown(project, [result]);
}

/** A run that has a reason gives that instead. */
async function whyStill(project: Project, { run, result }: RunUpdate): Promise<string | undefined> {
  if (isSettled(result.status) && !run.paused) return undefined;
  return (await standstillOf(project.engine, await capacityOf(project), run))?.sentence;
}

export async function showLog(cli: Cli, project: Project, name: string, follow: boolean): Promise<void> {
  let all: LogLine[] = [];
  for await (const { lines, result } of watchRun(project.engine, (await requireRun(project, name)).id)) {
    if (cli.flags.json) all = all.concat(lines);
    else cli.print(lines, () => lines.map(formatLogLine).join("\n"));
    await noteShown(project, [result]);
    if (!follow) break;
  }
  if (cli.flags.json) cli.print(all, () => "");
}
