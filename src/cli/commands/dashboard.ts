import { once } from "node:events";
import { type Command, InvalidArgumentError } from "commander";
import type { DashboardOptions } from "../../dashboard/server.ts";
import type { Cli } from "../cli.ts";

export function addDashboard(program: Command, cli: Cli): void {
  program
    .command("dashboard")
    .description("serve a live view of the runs and queues, until stopped")
    .option("--port <n>", "0 takes any free port (default: 4710 if it is free)", portNumber)
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--allow-host <names...>", "further host names by which it may be reached")
    .action((options: DashboardOptions) => serveDashboard(cli, options));
}

/** Serves until an interrupt. `meanwhile` starts once the URL has been printed. */
export function serveDashboard(cli: Cli, options: DashboardOptions, meanwhile?: () => Promise<void>) {
  return cli.running(async (project) => {
    const { startDashboard } = await import("../../dashboard/server.ts");
    const signal = cli.catchInterrupt();
    const dashboard = await startDashboard(project, options);
    try {
      const { url } = dashboard;
      cli.print({ url }, () => url);
      cli.say("Whoever has this link can start and approve runs. Ctrl-C closes the dashboard.");
      if (meanwhile) {
        await meanwhile();
        cli.say(`\nThe dashboard stays open until Ctrl-C: ${url}`);
      }
      if (!signal.aborted) await once(signal, "abort");
    } finally {
      await dashboard.close();
    }
  });
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw new InvalidArgumentError("It must be a number from 0 to 65535.");
}
