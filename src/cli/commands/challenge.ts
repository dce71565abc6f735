import { type Command, InvalidArgumentError } from "commander";
import type { Comparison, Pair } from "../../client/challenges/compare.ts";
import type { ChallengeOptions } from "../../client/challenges/origin.ts";
import type { Workflow } from "../../core/workflow.ts";
import { type Cli, exitCodes } from "../cli.ts";
import { positiveInteger, usd } from "../options.ts";
import { shellWord, table } from "../text.ts";

interface RunFlags {
  readonly pair?: Pair[];
  readonly repeat?: number;
  readonly maxCost?: number;
}

interface NewFlags {
  readonly out?: string;
  readonly architect?: string;
  readonly maxCost?: number;
}

export function addChallenge(program: Command, cli: Cli): void {
  const challenge = program
    .command("challenge")
    .description("score pairs of models on stakeholder scenarios");

  challenge
    .command("list")
    .description("list the shipped challenges")
    .action(async () => {
      const all = await (await import("../../client/challenges/scenario.ts")).listChallenges();
      cli.print(all, () => table(all.map(({ name, about }) => [name, about])));
    });

  challenge
    .command("run")
    .description("run a challenge in a scratch repository, and score it")
    .argument("<name>", "a shipped challenge, or the path of your own")
    .option("--pair <architect,executor>", "models or configured agents; repeat it to compare", addPair)
    .option("--repeat <n>", "trials for each pair (default: 1)", positiveInteger)
    .option("--max-cost <usd>", "the most that all trials together may spend", usd)
    .action(async (name: string, { pair: pairs, repeat, maxCost: maxCostUsd }: RunFlags) => {
      const [{ runChallenge }, { describeComparison, describeTrial }] = await Promise.all([
        import("../../client/challenges/compare.ts"),
        import("../views/challenge.ts"),
      ]);
      const comparison = await showingProgress(cli, (options, builtIns) =>
        runChallenge(
          name,
          {
            ...options,
            pairs,
            repeat,
            maxCostUsd,
            onTrial: (pair, trial) => cli.say(describeTrial(pair, trial)),
          },
          builtIns,
        ),
      );
      cli.print(comparison, () => describeComparison(comparison));
      cli.exitCode = cli.interrupted ? exitCodes.interrupted : exitCodeOfAll(comparison);
    });

  challenge
    .command("new")
    .description("have a model draft a scenario for you to finish")
    .argument("[topic]", "what it should be about, in quotes")
    .option("--out <folder>", "a new folder for the draft")
    .option("--architect <agent>", "the provider/model or configured agent that writes it")
    .option("--max-cost <usd>", "the most that may be spent", usd)
    .action(async (topic: string | undefined, { out, architect, maxCost: maxCostUsd }: NewFlags) => {
      const { draftChallenge } = await import("../../client/challenges/draft.ts");
      const draft = await showingProgress(cli, (options, builtIns) =>
        draftChallenge({ ...options, topic, out, overrides: { architect, maxCostUsd } }, builtIns),
      );
      const { file, reason } = draft;
      cli.print(draft, () =>
        file === null
          ? `No draft was made. ${reason?.message ?? "Interrupted."}`
          : `Drafted ${file}. Edit it, and add its project and checks.\n\nNext: greenbranch challenge run ${shellWord(file)}`,
      );
      const failure = draft.status === "blocked" ? exitCodes.blocked : exitCodes.failed;
      if (file === null) cli.exitCode = cli.interrupted ? exitCodes.interrupted : failure;
    });
}

function addPair(text: string, earlier: Pair[] = []): Pair[] {
  const [architect, executor = architect, ...more] = text.split(",").map((name) => name.trim());
  if (!architect || !executor || more.length > 0) {
    throw new InvalidArgumentError("It must be architect,executor, or one name for both roles.");
  }
  return [...earlier, { architect, executor }];
}

function exitCodeOfAll({ pairs, interrupted }: Comparison): number {
  const trials = pairs.flatMap((pair) => pair.trials);
  if (interrupted || trials.some(({ score }) => score === null)) return exitCodes.blocked;
  return trials.every(({ status }) => status === "passed") ? exitCodes.passed : exitCodes.failed;
}

async function showingProgress<Value>(
  cli: Cli,
  work: (options: ChallengeOptions, builtIns: readonly Workflow[]) => Promise<Value>,
) {
  const [{ liveDisplay }, { progressLine }, builtIns] = await Promise.all([
    import("../live.ts"),
    import("../views/run.ts"),
    cli.builtIns(),
  ]);
  const live = await liveDisplay(cli);
  return work(
    {
      cwd: cli.cwd,
      env: cli.env,
      signal: cli.catchInterrupt(),
      onNote: cli.note,
      onUpdate: (update) => live.show(progressLine(update)),
    },
    builtIns,
  ).finally(() => live.close());
}
