import type { Command } from "commander";
import { SetupError } from "../../core/errors.ts";
import { type Cli, exitCodes } from "../cli.ts";
import { overridesOf, type StartFlags, withStartFlags } from "../options.ts";

export function addRun(program: Command, cli: Cli): void {
  withStartFlags(program.command("run"))
    .description("take one task to a green branch")
    .argument("[task]", "an id from the plan, a sentence in quotes, or a run id")
    .option("--input <json>", "JSON or @file, for a --workflow that takes no task")
    .allowExcessArguments()
    .action(async (task: string | undefined, flags: StartFlags & { input?: string }, { args }: Command) => {
      if (args.length > 1) {
        throw new SetupError(
          "`run` takes one task. Put a sentence in quotes, or give several ids to `greenbranch pilot`.",
        );
      }
      if (task === undefined && (flags.push || flags.pr)) {
        throw new SetupError("--push and --pr need a task, since only a task has a branch.");
      }
      const [{ submitRun }, { TaskBlocked }, { attend }] = await Promise.all([
        import("../../client/start.ts"),
        import("../../client/assign.ts"),
        import("../attend.ts"),
      ]);
      try {
        await cli.running(async (project) => {
          const run = await submitRun(project, task, { ...flags, overrides: overridesOf(flags) });
          await attend(cli, project, run, flags);
        });
      } catch (error) {
        if (!(error instanceof TaskBlocked)) throw error;
        cli.say(error.message);
        cli.print(error.result, () => "");
        cli.exitCode = exitCodes.blocked;
      }
    });

  // What a background process runs.
  program
    .command("follow <run>", { hidden: true })
    .option("--no-worker")
    .action((name: string, flags: { worker: boolean }) =>
      cli.running(async (project) => {
        const [{ requireRun }, { attend }] = await Promise.all([
          import("../../client/lookup.ts"),
          import("../attend.ts"),
        ]);
        await attend(cli, project, await requireRun(project, name), { ...flags, watched: false });
      }),
    );
}
