import { once } from "node:events";
import { type Command, InvalidArgumentError } from "commander";
import { type Queue, queues } from "../../core/step.ts";
import type { Cli } from "../cli.ts";
import { positiveInteger } from "../options.ts";

export function addWorker(program: Command, cli: Cli): void {
  program
    .command("worker")
    .description("work on this project's runs until stopped")
    .option("--queues <names>", `which of ${queues.join(", ")} to serve (default: all)`, queueNames)
    .option("--concurrency <n>", "steps at once on each queue", positiveInteger)
    .action((options: { queues?: Queue[]; concurrency?: number }) =>
      cli.running(async (project) => {
        const [{ startWorker }, { probeSandbox }] = await Promise.all([
          import("../../client/work.ts"),
          import("../../workspace/sandbox-probe.ts"),
        ]);
        const runsCommands = options.queues?.some((queue) => queue !== "default") ?? true;
        if (runsCommands && project.config.sandbox !== false) await probeSandbox(cli.env);
        const signal = cli.catchInterrupt();
        const { info } = await startWorker(project, options);
        cli.say(`Worker ${info.id} is ready, on the queues ${Object.keys(info.concurrency).join(", ")}.`);
        if (!signal.aborted) await once(signal, "abort");
        cli.say("Handing work back.");
      }),
    );
}

function queueNames(text: string): Queue[] {
  return text.split(",").map((name) => {
    const queue = queues.find((known) => known === name.trim());
    if (!queue) throw new InvalidArgumentError(`The queues are ${queues.join(", ")}.`);
    return queue;
  });
}
