import type { Command } from "commander";
import type { Project } from "../../client/project.ts";
import type { RunState } from "../../core/state.ts";
import type { Cli } from "../cli.ts";
import { overridesOf, RUN_HELP, type StartFlags, withRunFlags } from "../options.ts";

export function addDelivery(program: Command, cli: Cli): void {
  const seeThrough = async (
    name: string,
    action: (project: Project, run: RunState) => Promise<RunState>,
    flags?: StartFlags,
  ) => {
    const [{ requireRun }, { attend }] = await Promise.all([
      import("../../client/lookup.ts"),
      import("../attend.ts"),
    ]);
    await cli.running(async (project) =>
      attend(cli, project, await action(project, await requireRun(project, name)), flags),
    );
  };

  withRunFlags(program.command("rebase"))
    .description("move a task's branch onto today's base, resolve any conflict and gate it again")
    .argument("<run>", RUN_HELP)
    .action(async (name: string, flags: StartFlags) => {
      const { rebaseRun } = await import("../../client/rebase.ts");
      const options = { ...flags, overrides: overridesOf(flags) };
      await seeThrough(name, (project, run) => rebaseRun(project, run, options), flags);
    });

  program
    .command("pr")
    .description("push a green branch and open its pull request, or those of a pilot")
    .argument("<run>", RUN_HELP)
    .action(async (name: string) =>
      seeThrough(name, (await import("../../client/delivery.ts")).askPullRequest),
    );
}
