import type { AssistantContent } from "ai";
import { defineFact, type Fact, isFact } from "../core/facts.ts";

export type CallOutcome =
  | "ok"
  /** The reply reached its output limit. */
  | "length"
  | "malformed"
  | "refusal"
  | "overflow"
  | "rate-limit"
  | "daily-quota"
  | "spend-cap"
  /** A bad key, an empty account or any other request that would fail again. */
  | "rejected"
  /** A server error, a lost connection, a cut stream or a stall. */
  | "unavailable"
  | "aborted";

export interface ModelCall {
  readonly role: string;
  readonly provider: string;
  readonly model: string;
  /** Cached tokens included. */
  readonly inputTokens: number;
  readonly cachedTokens: number;
  readonly outputTokens: number;
  readonly costUsd: number;
  readonly durationMs: number;
  /** The last two befall only an external agent, for which a call is one whole run of the program. */
  readonly outcome: CallOutcome | "crashed" | "timeout";
  /** The provider reported no usage, so the tokens are 0 and the cost is the call's worst case. */
  readonly estimated?: true;
  /** An external agent reported no cost. The cost is then unknown, and `costUsd` is only what is known of it. */
  readonly unpriced?: true;
}

/** Recorded once for every call made, usable or not. */
export const ModelCall = defineFact<ModelCall>("agent.call");

export interface Prompt {
  readonly system: string;
  readonly user: string;
}

export const Prompted = defineFact<Prompt>("agent.prompt");

/** The conversation outgrew the model's context. It starts again from the prompt and this summary. */
export const Restarted = defineFact<{ readonly summary: string }>("agent.restart");

export type ReplyPart = Extract<AssistantContent[number], { type: "text" | "reasoning" | "tool-call" }>;

export interface Reply {
  /** As `provider/model`. The signatures in the parts mean nothing to any other. */
  readonly model: string;
  readonly parts: readonly ReplyPart[];
  /** The size of the conversation up to and including this reply, if the provider reported it. */
  readonly tokens: number | null;
}

export const Replied = defineFact<Reply>("agent.reply");

/** What the model has seen of a file: all of it, or some lines of one version. */
export interface FileView {
  readonly path: string;
  readonly part?: {
    readonly version: string;
    readonly lines: number;
    /** Inclusive. Null if the lines were cut short or redacted. */
    readonly range: readonly [first: number, last: number] | null;
  };
}

export interface ToolResult {
  readonly tool: string;
  /** The path, pattern or command, for logs and summaries. */
  readonly subject: string;
  readonly output: string;
  readonly failed: boolean;
  readonly view?: FileView;
}

/** One result for each call of the reply before it, in the same order. */
export const ToolsRan = defineFact<{ readonly results: readonly ToolResult[] }>("agent.tools");

/** The files as the agent has them. */
export const Snapshot = defineFact<{ readonly commit: string; readonly tree: string }>("agent.snapshot");

/** The files have outgrown a snapshot. Until the next one, their changes are in one attempt's checkout alone. */
export const Unsaved = defineFact<{ readonly why: string }>("agent.unsaved");

export type Lapse = "no-call" | "length" | "malformed";

export const Reminded = defineFact<{ readonly lapse: Lapse; readonly text: string }>("agent.reminder");

/** A person has retried the run. Every bounded count starts again from here. */
export const Retried = defineFact<{ readonly retries: number }>("agent.retried");

export interface Setback {
  /** The model's place among the agent's own (0) and its fallbacks. */
  readonly slot: number;
  readonly why: string;
  /** Null when waiting will not help. */
  readonly pause: { readonly ms: number; readonly until: number; readonly long: boolean } | null;
}

export const SetBack = defineFact<Setback>("agent.setback");

export const Switched = defineFact<{ readonly slot: number; readonly model: string; readonly why: string }>(
  "agent.fallback",
);

/** An external agent ended before its work did. */
export const Crashed = defineFact<{ readonly why: string }>("agent.crash");

/** One line for a run's log. A `ModelCall` has none: it is logged with its fields. */
export function describeAgentFact(fact: Fact): string | undefined {
  if (isFact(fact, ToolsRan)) return fact.data.results.map(describeResult).join(", ");
  if (isFact(fact, Reminded)) return lapses[fact.data.lapse];
  if (isFact(fact, Restarted)) return "the conversation outgrew the model's context; going on from a summary";
  if (isFact(fact, Unsaved)) return `the files could not be saved. ${fact.data.why}`;
  if (isFact(fact, Crashed)) return fact.data.why;
  if (isFact(fact, Switched)) return `switching to ${fact.data.model}: ${fact.data.why}`;
  if (isFact(fact, SetBack)) {
    const { why, pause } = fact.data;
    return pause ? `${why}; not calling it before ${new Date(pause.until).toISOString()}` : why;
  }
  return undefined;
}

export function describeResult({ tool, subject, failed }: ToolResult): string {
  return [tool, subject, failed ? "(failed)" : ""].filter(Boolean).join(" ");
}

const lapses: Record<Lapse, string> = {
  "no-call": "the model stopped without calling finish",
  length: "the model's reply reached the output limit and was discarded",
  malformed: "the model's tool call was malformed and was discarded",
};
