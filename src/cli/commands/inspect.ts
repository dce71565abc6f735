import type { Command } from "commander";
import type { Cli } from "../cli.ts";
import { RUN_HELP } from "../options.ts";
import { table } from "../text.ts";

export function addInspection(program: Command, cli: Cli): void {
  program
    .command("tasks")
    .description("list the plan as it was understood")
    .option("--plan <file>", "the plan to read")
    .action(async ({ plan: file }: { plan?: string }) => {
      const { requirePlan } = await import("../../client/tasks.ts");
      const { tasks, warnings = [] } = await requirePlan(await cli.place(), file);
      for (const warning of warnings) cli.note(warning);
      cli.print(
        tasks.map(({ id, title, status, dependsOn, acceptanceCriteria }) => ({
          id,
          title,
          status,
          dependsOn,
          acceptanceCriteria,
        })),
        () =>
          table([
            ["ID", "STATUS", "TITLE"],
            ...tasks.map(({ id, status, title, dependsOn }) => [
              id,
              status,
              dependsOn.length > 0 ? `${title} (after ${dependsOn.join(", ")})` : title,
            ]),
          ]),
      );
    });

  program
    .command("status")
    .description("show the runs and queues, or one run")
    .argument("[run]", RUN_HELP)
    .option("--watch", "keep it up to date")
    .action(async (name: string | undefined, { watch = false }: { watch?: boolean }) => {
      const { showOverview, showRun } = await import("../status.ts");
      await cli.reading((project) =>
        name === undefined ? showOverview(cli, project, watch) : showRun(cli, project, name, watch),
      );
    });

  program
    .command("logs")
    .description("show one run's log")
    .argument("<run>", RUN_HELP)
    .option("-f, --follow", "go on until the run settles")
    .action(async (name: string, { follow = false }: { follow?: boolean }) => {
      const { showLog } = await import("../status.ts");
      await cli.reading((project) => showLog(cli, project, name, follow));
    });

  program
    .command("export")
    .description("print all that is known of a run, as JSON: stages, metadata, messages and journal")
    .argument("<run>", RUN_HELP)
    .action(async (name: string) => {
      const [{ exportRun }, { requireRun }] = await Promise.all([
        import("../../client/export.ts"),
        import("../../client/lookup.ts"),
      ]);
      cli.flags.json = true;
      await cli.reading(async (project) =>
        cli.print(await exportRun(project.engine, (await requireRun(project, name)).id), () => ""),
      );
    });
}
