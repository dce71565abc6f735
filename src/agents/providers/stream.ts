import {
  type JSONSchema7,
  jsonSchema,
  type LanguageModelUsage,
  type ModelMessage,
  type StepResult,
  streamText,
  type ToolSet,
} from "ai";
import prettyMs from "pretty-ms";
import type { ReplyPart } from "../facts.ts";
import type { Usage } from "../prices.ts";
import type { Connection } from "./connect.ts";
import { classify, type Fault } from "./faults.ts";

// The SDK would otherwise print its warnings into the CLI's output.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface ToolDeclaration {
  readonly name: string;
  readonly description: string;
  readonly parameters: JSONSchema7;
}

export interface Question {
  readonly system: string;
  readonly messages: ModelMessage[];
  readonly tools: readonly ToolDeclaration[];
}

export interface CallLimits {
  readonly maxOutputTokens: number;
  /** The longest silence, before the headers or between chunks. */
  readonly stallMs: number;
  readonly callMs: number;
  readonly signal: AbortSignal;
}

export type Answer = { readonly usage?: Usage } & (
  | { readonly outcome: "ok"; readonly parts: ReplyPart[] }
  | Fault
);

/** Makes exactly one request. Whatever goes wrong with it comes back as a fault. */
export async function streamAnswer(
  connection: Connection,
  question: Question,
  limits: CallLimits,
): Promise<Answer> {
  const watchdog = new AbortController();
  const giveUpAfter = (ms: number, what: string) =>
    setTimeout(() => watchdog.abort(`${what} ${prettyMs(ms)}`), ms);
  const stall = giveUpAfter(limits.stallMs, "nothing arrived for");
  const deadline = giveUpAfter(limits.callMs, "the reply was still unfinished after");
  const forward = () => watchdog.abort();
  limits.signal.addEventListener("abort", forward);

  let step: StepResult<ToolSet> | undefined;
  let streamed = false;
  const errors: unknown[] = [];
  try {
    const { stream } = streamText({
      model: connection.model,
      providerOptions: connection.providerOptions,
      instructions: { role: "system", content: question.system, providerOptions: connection.systemOptions },
      // The SDK validates `messages` on every call, which in a long conversation costs more than all else.
      // So it is given the newest turn there, and the whole conversation to send.
      messages: question.messages.slice(-2),
      prepareStep: () => ({ messages: question.messages }),
      tools: toolSet(question.tools, connection.strictTools),
      maxOutputTokens: limits.maxOutputTokens,
      maxRetries: 0,
      // A program that uses the library may have registered a collector, which would be sent every prompt.
      telemetry: { isEnabled: false },
      abortSignal: watchdog.signal,
      // Pings and hidden reasoning show only as raw chunks, and they prove that the call is alive.
      include: { rawChunks: true },
      onError: ({ error }) => void errors.push(error),
      onStepEnd: (finished) => void (step = finished),
    });
    for await (const part of stream) {
      stall.refresh();
      streamed ||= part.type === "raw";
    }
  } catch (error) {
    errors.push(error);
  } finally {
    clearTimeout(stall);
    clearTimeout(deadline);
    limits.signal.removeEventListener("abort", forward);
  }

  if (step && errors.length === 0) return answerOf(step);
  if (limits.signal.aborted) return { outcome: "aborted", detail: "", billable: true };
  if (watchdog.signal.aborted) return unavailable(String(watchdog.signal.reason));
  if (errors.length === 0) return unavailable(ENDED_EARLY);
  const fault = classify(errors[0], Date.now());
  // Gemini's errors in mid-stream look just like its rejections.
  return { ...fault, billable: fault.billable || streamed };
}

const ENDED_EARLY = "the stream ended before the reply did";

function unavailable(detail: string): Fault {
  return { outcome: "unavailable", detail, billable: true };
}

/** The tools have no `execute` and no validation: the SDK only carries their calls. */
function toolSet(tools: readonly ToolDeclaration[], strict: boolean | undefined): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, parameters }) => [
      name,
      { description, inputSchema: jsonSchema(parameters), strict },
    ]),
  );
}

function answerOf({ finishReason, rawFinishReason, usage, response }: StepResult<ToolSet>): Answer {
  const ended = { usage: usageOf(usage), detail: rawFinishReason ?? finishReason, billable: true };
  if (rawFinishReason === "model_context_window_exceeded") return { ...ended, outcome: "overflow" };
  if (finishReason === "length") return { ...ended, outcome: "length" };
  if (finishReason === "content-filter") return { ...ended, outcome: "refusal" };
  if (rawFinishReason === "MALFORMED_FUNCTION_CALL") return { ...ended, outcome: "malformed" };
  // The usage of a stream that stopped short is that of its start, so it is not passed on.
  const isWhole = finishReason === "other" ? rawFinishReason : ["stop", "tool-calls"].includes(finishReason);
  if (!isWhole) return unavailable(ENDED_EARLY);
  const content = response.messages.find((message) => message.role === "assistant")?.content ?? [];
  const parts = typeof content === "string" ? [] : content.filter(isReplyPart);
  return { outcome: "ok", parts, usage: ended.usage };
}

function isReplyPart(part: { type: string }): part is ReplyPart {
  return ["text", "reasoning", "tool-call"].includes(part.type);
}

function usageOf({ inputTokens, inputTokenDetails, outputTokens }: LanguageModelUsage): Usage | undefined {
  // No request has zero input, so a zero means that nothing was counted.
  if (!inputTokens || outputTokens === undefined) return undefined;
  return {
    input: inputTokens,
    cacheRead: inputTokenDetails.cacheReadTokens ?? 0,
    cacheWrite: inputTokenDetails.cacheWriteTokens ?? 0,
    output: outputTokens,
  };
}
