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

  const queue = program.command("queue").description("pause or resume a whole queue");
  for (const [verb, description] of [
    ["pause", "let no worker take a job from a queue"],
    ["resume", "let a paused queue go on"],
  ] as const) {
    queue
      .command(verb)
      .description(description)
      .argument("<queue>", queues.join(", "), queueNamed)
      .action(async (name: Queue) => {
        const { setQueuePaused } = await import("../../client/queues.ts");
        const paused = verb === "pause";
        await cli.reading((project) => setQueuePaused(project, name, paused));
        cli.print({ queue: name, paused }, () => `The ${name} queue ${paused ? "is paused" : "goes on"}.`);
      });
  }
}

function queueNames(text: string): Queue[] {
  return text.split(",").map(queueNamed);
}

function queueNamed(name: string): Queue {
  const queue = queues.find((known) => known === name.trim());
  if (!queue) throw new InvalidArgumentError(`The queues are ${queues.join(", ")}.`);
  return queue;
}
