import { type Command, Option } from "commander";
import type { Cli } from "../cli.ts";
import { counted } from "../text.ts";

const commands = [
  ["pause", "pauseRun", "pause a run once its current turn is recorded"],
  ["resume", "resumeRun", "let a paused run go on, in the background"],
  ["cancel", "cancelRun", "end a run; its branch stays"],
] as const;

const answers = [
  ["approve", "approveRun", "accept what a run is blocked on, and let it go on"],
  ["reject", "rejectRun", "send a design or a change back with notes, even after its run has passed"],
] as const;

export function addControl(program: Command, cli: Cli): void {
  for (const [name, action, description] of commands) {
    program
      .command(name)
      .description(description)
      .argument("<run>", "a run id, or a task id for its latest run")
      .action(async (run: string) => {
        const [control, { act }] = await Promise.all([
          import("../../client/control.ts"),
          import("../act.ts"),
        ]);
        await cli.reading((project) => act(cli, project, run, control[action]));
      });
  }

  for (const [name, action, description] of answers) {
    const rejects = name === "reject";
    program
      .command(name)
      .description(description)
      .argument("<run>", "a run id, or a task id for its latest run")
      .addOption(
        new Option("--notes <text>", rejects ? "what to change" : "for the record").makeOptionMandatory(
          rejects,
        ),
      )
      .option("--step <name>", "the approval step that you mean, where there are several")
      .action(async (run: string, { notes = "", step }: { notes?: string; step?: string }) => {
        const [approvals, { giveAnswer }] = await Promise.all([
          import("../../client/approvals.ts"),
          import("../act.ts"),
        ]);
        await cli.running((project) =>
          giveAnswer(cli, project, run, (found) => approvals[action](project, found, { notes, step })),
        );
      });
  }

  program
    .command("stop")
    .description("emergency stop: end every agent and gate now, and leave every run resumable")
    .action(async () => {
      const { stopAll } = await import("../../client/control.ts");
      const stopped = await cli.reading(stopAll);
      const resume = stopped.map((runId) => `\n  greenbranch resume ${runId}`).join("");
      cli.print({ stopped }, () =>
        stopped.length > 0
          ? `Stopped ${counted(stopped.length, "run")}. To go on:${resume}`
          : "Nothing was running.",
      );
    });
}
