import type { Command } from "commander";
import { type Cli, exitCodes } from "../cli.ts";

export function addCheck(program: Command, cli: Cli): void {
  program
    .command("check")
    .description("run the gates on the current commit, with no model and no Redis")
    .option("--base <ref>", "what to compare it with (default: the base branch)")
    .action(async ({ base }: { base?: string }) => {
      const [{ checkHead }, { describeVerdict }] = await Promise.all([
        import("../../client/check.ts"),
        import("../../gates/report.ts"),
      ]);
      const result = await checkHead(await cli.place(), {
        base,
        signal: cli.catchInterrupt(),
        onNote: cli.note,
        onGate: ({ name, passed }) => cli.say(`${name}: ${passed ? "passed" : "failed"}`),
      });
      if (result.baseline.status === "red" && result.commit !== result.baseCommit)
        cli.note("The base fails its gates too.");
      cli.print(result, () => describeVerdict(result));
      if (!result.passed)
        cli.exitCode = result.class === "environment" ? exitCodes.blocked : exitCodes.failed;
    });
}
