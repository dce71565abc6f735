import { type Command, InvalidArgumentError } from "commander";
import type { Overrides } from "../steps/assignment.ts";

export const RUN_HELP = "a run id, or a task id for its latest run";
const AGENT_HELP = "a provider/model, a configured agent, or claude, codex, gemini or opencode";

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text.trim()))
    throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

export function usd(text: string): number {
  const amount = Number(/^\$?(\d{0,9}\.\d+|\d{1,9})$/.exec(text.trim())?.[1]);
  if (!(amount > 0)) throw new InvalidArgumentError("It must be dollars above 0, such as 5 or 0.50.");
  return amount;
}

export interface StartFlags {
  readonly plan?: string;
  readonly workflow?: string;
  readonly maxIterations?: number;
  readonly maxCost?: number;
  readonly architect?: string;
  readonly executor?: string;
  readonly retry?: boolean;
  readonly fresh?: boolean;
  readonly push?: boolean;
  readonly pr?: boolean;
  readonly detach?: boolean;
  readonly worker: boolean;
}

/** What `run` and `pilot` share. */
export function withStartFlags(command: Command): Command {
  return withRunFlags(command)
    .option("--plan <file>", "the plan to read")
    .option("--workflow <name>", "the workflow to run (default: feature)")
    .option("--retry", "continue after a failure or block, with today's config")
    .option("--fresh", "start over, on a new branch");
}

/** What every command that sets a run going takes. */
export function withRunFlags(command: Command): Command {
  return command
    .option("--max-iterations <n>", "the most times that the executor may try", positiveInteger)
    .option("--max-cost <usd>", "the most that may be spent", usd)
    .option("--architect <agent>", AGENT_HELP)
    .option("--executor <agent>", AGENT_HELP)
    .option("--push", "push each branch that is green")
    .option("--pr", "push it and open its pull request, through gh")
    .option("--detach", "leave the work to a background worker")
    .option("--no-worker", "leave the steps to other workers, and only follow");
}

export function overridesOf({ maxIterations, maxCost, architect, executor }: StartFlags): Overrides {
  return { maxIterations, maxCostUsd: maxCost, architect, executor };
}
