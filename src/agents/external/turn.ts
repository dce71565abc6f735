import prettyMs from "pretty-ms";
import { identityOf, modelName } from "../../config/agents.ts";
import type { ExternalAgent } from "../../config/settings.ts";
import type { StepContext } from "../../core/context.ts";
import type { Fact } from "../../core/facts.ts";
import { block, blockAlone, fail, type Halt, type Wait } from "../../core/results.ts";
import type { Conversation } from "../conversation.ts";
import { Crashed, ModelCall, Prompted, Snapshot, ToolsRan } from "../facts.ts";
import { patienceOf } from "../patience.ts";
import { type Candidate, chooseModel, noteSetback } from "../setbacks.ts";
import { oneLine } from "../text.ts";
import { dataOf, since, sinceRetry } from "../transcript.ts";
import type { WorkingCopy } from "../working-copy.ts";
import { describeAnswer, readAnswer } from "./answer.ts";
import { runCommand } from "./command.ts";
import type { Exchange } from "./exchange.ts";
import type { Ending } from "./faults.ts";
import { launchOf } from "./launch.ts";
import { Meter } from "./meter.ts";
import { Recorder } from "./recorder.ts";
import { homeName } from "./session.ts";

const MAX_CRASHES = 3;

const INTERRUPTED =
  "You were interrupted in this work. The files are as they were last saved, which may be before your last " +
  "changes, so look at them before you go on.";

/** Runs an external agent once and journals what came of it. Returns only what ends the attempt. */
export async function takeTurn(
  context: StepContext,
  conversation: Conversation,
  agent: ExternalAgent,
  files: WorkingCopy,
): Promise<Wait | Halt | undefined> {
  const timeoutMs = agent.timeoutMs - timeUsed(context.facts);
  if (timeoutMs <= 0) return outOfTime(conversation, agent);
  const patience = patienceOf(conversation);
  const candidate = await chooseModel(context, [candidateOf(agent)], patience);
  if ("kind" in candidate) return candidate;
  const meter = await Meter.open(context, agent);
  if ("kind" in meter) return meter;

  const speak = agent.protocol === "acp" ? (await import("./acp.ts")).speakAcp : runCommand;
  const prompt = await promptOf(context.facts, conversation, files);
  const checkout = await files.checkout();
  // If this fails the agent starts even so: mending the install may be its job.
  if (conversation.edits) await checkout.install();
  const home = homeName(context, conversation, agent.command);
  const program = await checkout.startAgent({ ...(await launchOf(agent, conversation)), home, timeoutMs });
  const recorder = new Recorder(context, conversation, files, program.stop);
  const exchange = { context, conversation, agent, program, recorder, meter, prompt };
  const saving = setInterval(() => recorder.saveFiles(), patience.saveMs);
  const ending = await speak(exchange).finally(() => clearInterval(saving));
  await recorder.settled();

  const stopped = ending.outcome !== "ok" && (context.signal.aborted || meter.halt !== undefined);
  const { facts = [], excess } = conversation.edits ? await files.saveWithinLimits() : {};
  await context.record(
    await callFact(exchange, stopped ? "aborted" : ending.outcome, ending),
    ...facts,
    ...(ending.outcome === "ok" ? await answerFacts(exchange, excess) : []),
  );
  return stopped ? meter.halt : respondTo(ending, exchange);
}

function candidateOf(agent: ExternalAgent): Candidate {
  return { slot: 0, model: agent, place: identityOf(agent).model };
}

/** Programs sit out part of a rate limit by themselves, and that is no work. */
function timeUsed(facts: readonly Fact[]): number {
  const calls = dataOf(sinceRetry(facts), ModelCall).filter(({ outcome }) => outcome !== "rate-limit");
  return calls.reduce((sum, { durationMs }) => sum + durationMs, 0);
}

function outOfTime({ role }: Conversation, agent: ExternalAgent): Halt {
  return fail(
    "no-progress",
    `The ${role}, ${modelName(agent)}, did not finish in ${prettyMs(agent.timeoutMs)}. ` +
      "--retry lets it go on, with a longer timeout if you give it one in greenbranch.yaml.",
  );
}

async function promptOf(
  facts: readonly Fact[],
  conversation: Conversation,
  files: WorkingCopy,
): Promise<Exchange["prompt"]> {
  const [prompt] = dataOf(facts, Prompted);
  const last = dataOf(facts, ToolsRan).at(-1)?.results.at(-1);
  const hasWorked =
    last !== undefined ||
    files.isUnsaved ||
    dataOf(facts, ModelCall).length > 0 ||
    dataOf(since(facts, Prompted), Snapshot).length > 0;
  const refusal = last?.tool === "finish" && `Your last answer was not accepted. ${last.output}`;
  const interruption = hasWorked && (!refusal || files.isFresh) && INTERRUPTED;
  const answer = await describeAnswer(conversation);
  return (remembers) =>
    [prompt?.user, !remembers && prompt?.system, refusal, interruption, answer].filter(Boolean).join("\n\n");
}

async function callFact(
  { conversation, agent, program, meter }: Exchange,
  outcome: ModelCall["outcome"],
  { tokens = { inputTokens: 0, cachedTokens: 0, outputTokens: 0 } }: Ending,
): Promise<Fact> {
  // One that was cut off may have spent more since its last report.
  const unpriced =
    meter.spentUsd === undefined || (!meter.halt && ["aborted", "crashed", "timeout"].includes(outcome));
  return ModelCall({
    role: conversation.role,
    ...identityOf(agent),
    ...tokens,
    costUsd: meter.spentUsd ?? 0,
    durationMs: (await program.ended).durationMs,
    outcome,
    ...(unpriced && { unpriced }),
  });
}

/** The last words are journalled as the call to `finish` that they stand for. */
async function answerFacts(
  { conversation, recorder }: Exchange,
  excess: string | undefined,
): Promise<Fact[]> {
  const words = recorder.takeWords();
  const { input, problem } = await readAnswer(conversation, words);
  const refusal = excess ?? problem;
  const result = {
    tool: "finish",
    subject: "",
    output: refusal ?? "Finished.",
    failed: refusal !== undefined,
  };
  return recorder.turnFacts(words, result, input);
}

async function respondTo(
  { outcome, detail = "" }: Ending,
  { context, conversation, agent }: Exchange,
): Promise<Halt | undefined> {
  const name = modelName(agent);
  const said = `(${oneLine(conversation.workspace.redact(detail), 600)})`;
  const stop = (what: string, mend: string, halt = block) =>
    halt("provider", `${name} ${what} ${said}. ${mend}, then continue with --retry.`);
  switch (outcome) {
    case "ok":
      return undefined;
    case "timeout":
      return outOfTime(conversation, agent);
    case "refusal":
      return stop("refused to go on", "Name another agent", blockAlone);
    case "rejected":
      return stop(
        "could not start its work",
        "Check its command, its login or key, and the account's credit",
      );
    case "crashed":
      await context.record(Crashed({ why: `${name} ended before it had finished ${said}` }));
      return dataOf(sinceRetry(context.facts), Crashed).length < MAX_CRASHES
        ? undefined
        : stop(`failed ${MAX_CRASHES} times`, "Mend that or name another agent");
    case "rate-limit":
    case "unavailable": {
      const why = `${name} is ${outcome === "rate-limit" ? "rate limited" : "unavailable"} ${said}`;
      await noteSetback(context, candidateOf(agent), { outcome }, why, patienceOf(conversation));
      return undefined;
    }
  }
}
