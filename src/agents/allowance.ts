import { modelName } from "../config/agents.ts";
import type { ModelSettings } from "../config/settings.ts";
import type { Grant, Reservation, StepContext } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { block, type Halt, type Wait, wait } from "../core/results.ts";
import { ModelCall, Replied, Restarted } from "./facts.ts";
import type { Tariff } from "./prices.ts";
import type { Question } from "./providers/stream.ts";
import { dataOf, since } from "./transcript.ts";

const MAX_OUTPUT_TOKENS = 32_000;
/** Local servers refuse a limit that is larger than their context. */
const MAX_COMPATIBLE_OUTPUT_TOKENS = 8192;
/** For a longer reply the SDK sends the conversation again, which the reserve would not cover. */
const MAX_GEMINI_OUTPUT_TOKENS = 65_536;
/** With less room than this, a reply would too often be cut off and wasted. */
const MIN_OUTPUT_TOKENS = 4096;
/** Covers the instructions for tool use that a provider adds by itself. */
const HIDDEN_INPUT_TOKENS = 1000;
const BUSY_MS = 3000;

/** Money held for one call, and the output limit that keeps the call within it. */
export interface Allowance {
  readonly kind: "allowed";
  readonly grant: Grant;
  readonly maxOutputTokens: number;
}

export async function reserveCall(
  context: StepContext,
  model: ModelSettings,
  tariff: Tariff,
  question: Question,
): Promise<Allowance | Wait | Halt> {
  const inputTokens = inputBound(context.facts, modelName(model), question);
  const rates = tariff(inputTokens);
  const inputUsd = (inputTokens * Math.max(rates.input, rates.cacheWrite, rates.cachedInput)) / 1e6;
  const worstCase = (outputTokens: number) => inputUsd + (outputTokens * rates.output) / 1e6;

  const { least, most } = outputRange(context.facts, model);
  const range = { minUsd: worstCase(least), maxUsd: worstCase(most) };
  const reservation = await context.budget.reserve(range);
  if (reservation.kind !== "granted") {
    const detail = `, and the next call to ${modelName(model)} could cost ${dollars(range.minUsd)}`;
    return withoutMoney(context, reservation, { detail, neededUsd: range.maxUsd });
  }
  const affordable = Math.max(least, Math.floor(((reservation.usd - inputUsd) * 1e6) / rates.output));
  const maxOutputTokens = reservation.usd >= range.maxUsd ? most : affordable;
  return { kind: "allowed", grant: reservation, maxOutputTokens };
}

/** What a step does when its reservation is not granted. */
export function withoutMoney(
  context: StepContext,
  reservation: Exclude<Reservation, Grant>,
  { detail = "", neededUsd = 0 } = {},
): Wait | Halt {
  if (reservation.kind === "busy")
    return wait("Other calls in flight hold the rest of the budget", { until: Date.now() + BUSY_MS });
  const { runId, limitUsd, spentUsd } = reservation;
  const whose = runId === context.runId ? "this run" : `the parent run ${runId}`;
  const suggested = Math.ceil(Math.max(limitUsd * 2, spentUsd + neededUsd));
  return block(
    "budget",
    `The ${dollars(limitUsd)} cap of ${whose} is reached: ${dollars(spentUsd)} is spent${detail}. ` +
      `Continue with --retry --max-cost ${suggested}.`,
  );
}

/** What the provider last counted, plus a token for every byte since: no tokenizer makes more. */
function inputBound(facts: readonly Fact[], model: string, question: Question): number {
  const last = dataOf(since(facts, Restarted), Replied).at(-1);
  const lastReplyAt = question.messages.findLastIndex((message) => message.role === "assistant");
  const counted = last?.model === model && lastReplyAt >= 0 ? last.tokens : null;
  const uncounted = counted === null ? question : question.messages.slice(lastReplyAt + 1);
  return (counted ?? 0) + Buffer.byteLength(JSON.stringify(uncounted)) + HIDDEN_INPUT_TOKENS;
}

function outputRange(facts: readonly Fact[], model: ModelSettings): { least: number; most: number } {
  const usual = model.provider === "openai-compatible" ? MAX_COMPATIBLE_OUTPUT_TOKENS : MAX_OUTPUT_TOKENS;
  const ceiling = model.provider === "google" ? MAX_GEMINI_OUTPUT_TOKENS : Infinity;
  const most = Math.min(model.maxOutputTokens ?? usual, ceiling);
  // After a reply was cut off, a still smaller limit would only buy another useless one.
  const cut = dataOf(since(facts, Replied), ModelCall).findLast((call) => call.outcome === "length");
  return { least: Math.min(most, Math.max(MIN_OUTPUT_TOKENS, (cut?.outputTokens ?? 0) * 2)), most };
}

function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}
