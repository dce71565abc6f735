import type { Command } from "commander";
import { Cli } from "../cli.ts";
import { shellWord } from "../text.ts";

type Execute = (args: readonly string[], cli: Cli) => Promise<number>;

export function addDemo(program: Command, cli: Cli, execute: Execute): void {
  program
    .command("demo")
    .description("run a task on a sample project, with a scripted model and no keys")
    .action(async () => {
      const { prepareDemo } = await import("../demo/prepare.ts");
      const demo = await prepareDemo(cli);
      try {
        const inDemo = new Cli(demo.root, demo.env, cli.builtIns);
        Object.assign(inDemo.flags, cli.flags);
        cli.say("\n$ greenbranch run Task-105");
        cli.exitCode = await execute(["run", "Task-105"], inDemo);
        cli.say(`\nTo look at it, first: cd ${shellWord(demo.root)}`);
      } finally {
        await demo.close();
      }
    });
}
