import { type Command, InvalidArgumentError, Option } from "commander";
import type { Cli } from "../cli.ts";
import { RUN_HELP } from "../options.ts";
import { counted } from "../text.ts";

interface AnswerFlags {
  readonly notes?: string;
  readonly step?: string;
  readonly visit?: number;
}

const commands = [
  ["pause", "pauseRun", "pause a run once its current turn is recorded"],
  ["resume", "resumeRun", "let a paused run go on, in the background"],
  ["cancel", "cancelRun", "end a run; its branch stays"],
] as const;

const answers = [
  ["approve", "accept what a run is blocked on, and let it go on"],
  ["reject", "send a design or a change back with notes, even after its run has passed"],
] as const;

export function addControl(program: Command, cli: Cli): void {
  for (const [name, action, description] of commands) {
    program
      .command(name)
      .description(description)
      .argument("<run>", RUN_HELP)
      .action(async (run: string) => {
        const [control, { act }] = await Promise.all([
          import("../../client/control.ts"),
          import("../act.ts"),
        ]);
        await cli.reading((project) => act(cli, project, run, control[action]));
      });
  }

  for (const [name, description] of answers) {
    const rejects = name === "reject";
    program
      .command(name)
      .description(description)
      .argument("<run>", RUN_HELP)
      .addOption(
        new Option("--notes <text>", rejects ? "what to change" : "for the record").makeOptionMandatory(
          rejects,
        ),
      )
      .option("--step <name>", "the approval step that you mean, where there are several")
      .option("--visit <id>", "the visitId that you saw; refuse if the run has moved on since", wholeNumber)
      .action(async (run: string, { notes = "", step, visit: visitId }: AnswerFlags) => {
        const { approve, reject } = await import("../act.ts");
        const answer = rejects ? reject : approve;
        await cli.running((project) => answer(cli, project, run, { notes, step, visitId }));
      });
  }

  program
    .command("stop")
    .description("emergency stop: end every agent and gate now, and leave every run resumable")
    .action(async () => {
      const { emergencyStop } = await import("../../client/emergency.ts");
      const { stopped, challenges } = await emergencyStop(cli);
      const resume = stopped.map((runId) => `\n  greenbranch resume ${runId}`).join("");
      const said = [
        challenges > 0 && `Ended ${counted(challenges, "challenge")}.`,
        stopped.length > 0 && `Stopped ${counted(stopped.length, "run")}. To go on:${resume}`,
      ];
      cli.print({ stopped, challenges }, () => said.filter(Boolean).join("\n") || "Nothing was running.");
    });
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}
