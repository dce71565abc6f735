import pRetry from "p-retry";
import { modelName } from "../config/agents.ts";
import type { ModelAgent, ModelSettings } from "../config/settings.ts";
import type { StepContext } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { block, blockAlone, type Halt, type Wait } from "../core/results.ts";
import { reserveCall } from "./allowance.ts";
import type { Conversation } from "./conversation.ts";
import { ModelCall, Prompted, Replied } from "./facts.ts";
import { type Patience, patienceOf } from "./patience.ts";
import { costOf, tariffOf } from "./prices.ts";
import { reminder } from "./progress.ts";
import { connect } from "./providers/connect.ts";
import { type Endpoint, endpointOf } from "./providers/endpoint.ts";
import type { Fault } from "./providers/faults.ts";
import { type Answer, streamAnswer, type ToolDeclaration } from "./providers/stream.ts";
import { restart } from "./restart.ts";
import { type Candidate, chooseModel, noteSetback } from "./setbacks.ts";
import { oneLine } from "./text.ts";
import { callsOf, cleanReply, dataOf, messagesFor } from "./transcript.ts";

const QUICK_RETRIES = 2;

interface ModelCandidate extends Candidate {
  readonly model: ModelSettings;
  readonly endpoint: Endpoint;
}

interface Inquiry {
  readonly context: StepContext;
  readonly conversation: Conversation;
  readonly tools: readonly ToolDeclaration[];
  readonly candidate: ModelCandidate;
  readonly patience: Patience;
}

/** Asks a model for its next reply and journals what came of it. Returns only what ends the attempt. */
export async function askModel(
  context: StepContext,
  conversation: Conversation,
  agent: ModelAgent,
  tools: readonly ToolDeclaration[],
): Promise<Wait | Halt | undefined> {
  const patience = patienceOf(conversation);
  const candidates = [agent, ...agent.fallback].map((model, slot) => {
    const endpoint = endpointOf(model, conversation.env);
    return { slot, model, endpoint, place: new URL(endpoint.url).host };
  });
  const candidate = await chooseModel(context, candidates, patience);
  if ("kind" in candidate) return candidate;

  const inquiry = { context, conversation, tools, candidate, patience };
  const answer = await callWithRetries(inquiry);
  if ("kind" in answer) return answer;
  return answer.outcome === "ok" ? undefined : respondTo(answer, inquiry);
}

class PassingFault extends Error {}

async function callWithRetries(inquiry: Inquiry): Promise<Answer | Wait | Halt> {
  const attempt = async (tries: number) => {
    const answer = await callOnce(inquiry);
    const passing =
      "outcome" in answer && answer.outcome === "unavailable" && answer.retryAfterMs === undefined;
    if (passing && tries <= QUICK_RETRIES) throw new PassingFault();
    return answer;
  };
  return pRetry(attempt, {
    retries: QUICK_RETRIES,
    minTimeout: inquiry.patience.retryMs,
    randomize: true,
    signal: inquiry.context.signal,
    shouldRetry: ({ error }) => error instanceof PassingFault,
  });
}

/** One request, from holding its worst case to journalling its cost and its reply in a single write. */
async function callOnce({
  context,
  conversation,
  tools,
  candidate,
  patience,
}: Inquiry): Promise<Answer | Wait | Halt> {
  const { model, endpoint } = candidate;
  const connection = await connect(model, endpoint);
  const tariff = tariffOf(model);
  const system = dataOf(context.facts, Prompted)[0]?.system ?? "";
  const question = { system, messages: messagesFor(modelName(model), context.facts), tools };

  const allowance = await reserveCall(context, model, tariff, question);
  if (allowance.kind !== "allowed") return allowance;
  const { grant, maxOutputTokens } = allowance;
  const { signal } = context;
  if (signal.aborted) {
    await grant.settle(0);
    throw signal.reason;
  }

  const startedAt = Date.now();
  const answer = await streamAnswer(connection, question, { ...patience, maxOutputTokens, signal });
  const { usage, outcome } = answer;
  const estimated = !usage && (answer.outcome === "ok" || answer.billable);
  const costUsd = usage ? costOf(tariff, usage) : estimated ? grant.usd : 0;
  const call = ModelCall({
    role: conversation.role,
    provider: model.provider,
    model: model.model,
    inputTokens: usage?.input ?? 0,
    cachedTokens: usage?.cacheRead ?? 0,
    outputTokens: usage?.output ?? 0,
    costUsd,
    durationMs: Date.now() - startedAt,
    outcome,
    ...(estimated && { estimated }),
  });
  await grant.settle(costUsd, call, ...transcriptFacts(answer, modelName(model), conversation));
  return answer;
}

function transcriptFacts(answer: Answer, model: string, { workspace }: Conversation): Fact[] {
  if (answer.outcome === "length" || answer.outcome === "malformed") return [reminder(answer.outcome)];
  if (answer.outcome !== "ok") return [];
  const parts = cleanReply(answer.parts, (text) => workspace.redact(text));
  const reply = { model, parts, tokens: answer.usage ? answer.usage.input + answer.usage.output : null };
  return callsOf(reply).length > 0 ? [Replied(reply)] : [Replied(reply), reminder("no-call")];
}

async function respondTo(fault: Fault, inquiry: Inquiry): Promise<Halt | undefined> {
  const { context, conversation, candidate, patience } = inquiry;
  const name = modelName(candidate.model);
  const said = `(${quote(fault, conversation)})`;
  const setBack = async (what: string) => {
    await noteSetback(context, candidate, fault, `${name} ${what} ${said}`, patience);
    return undefined;
  };
  switch (fault.outcome) {
    case "rate-limit":
      return setBack("is rate limited");
    case "daily-quota":
      return setBack("has used up its daily quota");
    case "spend-cap":
      return setBack("has no quota or spending allowance left");
    case "unavailable":
      return setBack("is unavailable");
    case "overflow":
      return restart(context, conversation, `${name} cannot take a request of this size ${said}`);
    case "refusal":
      return blockAlone(
        "provider",
        `${name} refused to go on ${said}. Name another model and continue with --retry, or reword the task and use --fresh.`,
      );
    case "rejected": {
      const key = candidate.endpoint.key?.variable ?? "the key (apiKeyEnv)";
      return block(
        "provider",
        `${name} rejected the request ${said}. Check ${key}, the account's credit and the model's name, then continue with --retry.`,
      );
    }
    case "length":
    case "malformed":
    case "aborted":
      return undefined;
  }
}

/** A provider's error can echo the key that it was sent. */
function quote({ status, detail }: Fault, { workspace }: Conversation): string {
  return [status && `HTTP ${status}`, oneLine(workspace.redact(detail), 400)].filter(Boolean).join(": ");
}
