import { isDeepStrictEqual } from "node:util";
import type { ToolCallPart } from "ai";
import type { Fact } from "../core/facts.ts";
import { blockAlone, fail, type Halt } from "../core/results.ts";
import { describeResult, type Lapse, Reminded, Replied, ToolsRan } from "./facts.ts";
import { oneLine } from "./text.ts";
import { dataOf, since, sinceRetry, turnsOf } from "./transcript.ts";

const MAX_TURNS = 300;
const MAX_REMINDERS = 3;
const MAX_REFUSED_ANSWERS = 4;
const LONGEST_CYCLE = 4;
const REPEATS_TO_WARN = 3;
const REPEATS_TO_STOP = 5;

const reminders: Record<Lapse, string> = {
  "no-call":
    "You replied without calling a tool. Nobody reads this conversation or can answer a question, so decide for " +
    "yourself. If work remains, go on with the tools. If it is done, or cannot be done, call `finish` and say so there.",
  length:
    "Your last reply reached the output limit, so it was discarded and none of its calls ran. Do less in each " +
    "reply: reason briefly, make fewer calls, and build a long file in pieces or change it with small edits.",
  malformed:
    "Your last tool call could not be parsed, so nothing ran. Make it again as a function call whose arguments " +
    "are valid JSON. If it carried a long text, send that in smaller pieces.",
};

export function reminder(lapse: Lapse): Fact {
  return Reminded({ lapse, text: reminders[lapse] });
}

/** Ends a model's conversation that is getting nowhere. */
export function checkProgress(allFacts: readonly Fact[], role: string): Halt | undefined {
  const facts = sinceRetry(allFacts);
  const stop = (what: string) => noProgress(role, what);

  const lapses = dataOf(since(facts, ToolsRan), Reminded);
  if (lapses.length > MAX_REMINDERS) {
    const lapse = lapses.at(-1)?.lapse;
    if (lapse === "no-call") return stop(`did not call finish after ${MAX_REMINDERS} reminders`);
    if (lapse === "length") return stop("kept reaching its output limit (maxOutputTokens)");
    return blockAlone(
      "provider",
      `The ${role}'s model keeps making malformed tool calls. Continue with --retry, or name another model.`,
    );
  }

  const refused = checkAnswers(facts, role);
  if (refused) return refused;
  const turns = turnsOf(facts);
  if (repeatsAtEnd(turns.map((turn) => turn.calls)) >= REPEATS_TO_STOP) {
    const calls = oneLine(turns.at(-1)?.results.map(describeResult).join(", ") ?? "", 200);
    return stop(`kept repeating the same calls after a warning (${calls})`);
  }
  if (dataOf(facts, Replied).length >= MAX_TURNS) return stop(`took ${MAX_TURNS} turns without finishing`);
  return undefined;
}

/** The one check that suits an external agent too. Its calls are known only by titles, which many share. */
export function checkAnswers(facts: readonly Fact[], role: string): Halt | undefined {
  const refused = dataOf(sinceRetry(facts), ToolsRan).flatMap(
    ({ results }) => results.find(({ tool, failed }) => tool === "finish" && failed) ?? [],
  );
  if (refused.length <= MAX_REFUSED_ANSWERS) return undefined;
  const last = oneLine(refused.at(-1)?.output ?? "", 300);
  return noProgress(role, `gave ${refused.length} answers that could not be accepted (${last})`);
}

function noProgress(role: string, what: string): Halt {
  return fail(
    "no-progress",
    `The ${role} ${what}. --retry lets it go on, with another model if you name one.`,
  );
}

/** A warning to go with the results of these calls, if they continue a loop. */
export function loopWarning(facts: readonly Fact[], calls: readonly ToolCallPart[]): string | undefined {
  const repeats = repeatsAtEnd([...turnsOf(sinceRetry(facts)).map((turn) => turn.calls), calls]);
  if (repeats < REPEATS_TO_WARN) return undefined;
  return (
    `Warning: you have repeated the same calls ${repeats} times in a row, and at ${REPEATS_TO_STOP} you will be ` +
    "stopped. Repeating them will not change the result. Try another approach, or call `finish` and say what is in the way."
  );
}

/** How many times over the last turn, or the last few, have just been made. */
function repeatsAtEnd(turns: readonly (readonly ToolCallPart[])[]): number {
  const newestFirst = turns
    .map((calls) => calls.map(({ toolName, input }) => ({ toolName, input })))
    .reverse();
  const repeatsOf = (period: number) => {
    const differs = newestFirst.findIndex(
      (calls, age) => !isDeepStrictEqual(calls, newestFirst[age % period]),
    );
    return Math.floor((differs === -1 ? newestFirst.length : differs) / period);
  };
  return Math.max(...Array.from({ length: LONGEST_CYCLE }, (_, index) => repeatsOf(index + 1)));
}
