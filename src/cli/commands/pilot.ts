import type { Command } from "commander";
import type { Cli } from "../cli.ts";
import { overridesOf, positiveInteger, type StartFlags, withStartFlags } from "../options.ts";

interface PilotFlags extends StartFlags {
  readonly concurrency?: number;
  readonly dryRun?: boolean;
}

export function addPilot(program: Command, cli: Cli): void {
  withStartFlags(program.command("pilot"))
    .description("run a plan's open tasks side by side; --max-cost caps them all together")
    .argument("[tasks...]", "ids from the plan (default: all that are not done)")
    .option("--concurrency <n>", "tasks at once (default: 5)", positiveInteger)
    .option("--dry-run", "show the order, and start nothing")
    .action(async (tasks: string[], flags: PilotFlags) => {
      const [{ previewPilot, submitPilot }, { attend }, { describePreview }] = await Promise.all([
        import("../../client/pilot.ts"),
        import("../attend.ts"),
        import("../views/pilot.ts"),
      ]);
      const options = { ...flags, overrides: overridesOf(flags) };
      await cli.running(async (project) => {
        if (!flags.dryRun) return attend(cli, project, await submitPilot(project, tasks, options), flags);
        const planned = await previewPilot(project, tasks, options);
        cli.print({ dryRun: true, tasks: planned }, () => describePreview(planned));
      });
    });
}
