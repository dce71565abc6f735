import type { Command } from "commander";
import { Cli, exitCodes } from "../cli.ts";
import { shellWord } from "../text.ts";
import { serveDashboard } from "./dashboard.ts";

type Execute = (args: readonly string[], cli: Cli) => Promise<number>;

export function addDemo(program: Command, cli: Cli, execute: Execute): void {
  program
    .command("demo")
    .description("run a task on a sample project, with a scripted model and no keys")
    .option("--pilot", "run the sample's whole plan: five tasks, with a dependency and a failure")
    .option("--dashboard", "serve the dashboard meanwhile, and afterwards until Ctrl-C")
    .action(async ({ pilot, dashboard }: { pilot?: boolean; dashboard?: boolean }) => {
      const { prepareDemo, wentAsScripted } = await import("../demo/prepare.ts");
      const demo = await prepareDemo(cli);
      try {
        const inDemo = new Cli({
          cwd: demo.root,
          env: demo.env,
          terminal: cli.terminal,
          builtIns: cli.builtIns,
        });
        Object.assign(inDemo.flags, cli.flags);
        const play = async () => {
          const args = pilot ? ["pilot"] : ["run", "Task-105"];
          cli.say(`\n$ greenbranch ${args.join(" ")}`);
          const code = await execute(args, inDemo);
          cli.exitCode = pilot && (await wentAsScripted(demo.root)) ? exitCodes.passed : code;
          if (code !== exitCodes.usage) cli.say(`\nTo look at it, first: cd ${shellWord(demo.root)}`);
        };
        await (dashboard ? serveDashboard(inDemo, {}, play) : play());
      } finally {
        await demo.close();
      }
    });
}
