import type { Command } from "commander";
import type { Cli } from "../cli.ts";
import { counted } from "../text.ts";

const commands = [
  ["pause", "pauseRun", "pause a run once its current turn is recorded"],
  ["resume", "resumeRun", "let a paused run go on, in the background"],
  ["cancel", "cancelRun", "end a run; its branch stays"],
  ["approve", "approveFindings", "accept what a run is blocked on, and let it go on"],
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
        await cli[name === "approve" ? "running" : "reading"]((project) =>
          act(cli, project, run, control[action]),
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
