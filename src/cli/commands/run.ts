import type { Command } from "commander";
import { type Cli, exitCodes } from "../cli.ts";
import { overridesOf, type StartFlags, withStartFlags } from "../options.ts";

export function addRun(program: Command, cli: Cli): void {
  withStartFlags(program.command("run"))
    .description("take one task to a green branch")
    .argument("<task>", "an id from the plan, or a sentence in quotes")
    .action(async (task: string, flags: StartFlags) => {
      const [{ submitTask }, { TaskBlocked }, { attend }] = await Promise.all([
        import("../../client/submit.ts"),
        import("../../client/assign.ts"),
        import("../attend.ts"),
      ]);
      try {
        await cli.running(async (project) => {
          const run = await submitTask(project, task, { ...flags, overrides: overridesOf(flags) });
          await attend(cli, project, run, flags);
        });
      } catch (error) {
        if (!(error instanceof TaskBlocked)) throw error;
        cli.say(error.message);
        cli.print(error.result, () => "");
        cli.exitCode = exitCodes.blocked;
      }
    });

  program
    .command("follow <run>", { hidden: true })
    .option("--no-worker")
    .action((name: string, flags: { worker: boolean }) =>
      cli.running(async (project) => {
        const [{ requireRun }, { attend }] = await Promise.all([
          import("../../client/lookup.ts"),
          import("../attend.ts"),
        ]);
        await attend(cli, project, await requireRun(project, name), flags);
      }),
    );
}
