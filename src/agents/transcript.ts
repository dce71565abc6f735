import type { ModelMessage, ToolCallPart } from "ai";
import { type Fact, type FactType, isFact } from "../core/facts.ts";
import { isRecord } from "../workspace/json.ts";
import {
  Prompted,
  Reminded,
  Replied,
  type Reply,
  type ReplyPart,
  Restarted,
  Retried,
  type ToolResult,
  ToolsRan,
} from "./facts.ts";

/** A reply that made calls, with their results once they have run. */
export interface Turn {
  readonly calls: readonly ToolCallPart[];
  readonly results: readonly ToolResult[];
}

export function dataOf<Data>(facts: readonly Fact[], type: FactType<Data>): Data[] {
  return facts.flatMap((fact) => (isFact(fact, type) ? [fact.data] : []));
}

/** The facts after the last one of a kind, or all of them. */
export function since(facts: readonly Fact[], { factName }: { factName: string }): Fact[] {
  return facts.slice(facts.findLastIndex((fact) => fact.name === factName) + 1);
}

/** The facts that count towards a bound. */
export function sinceRetry(facts: readonly Fact[]): Fact[] {
  return since(facts, Retried);
}

export function callsOf(reply: Reply): ToolCallPart[] {
  return reply.parts.filter((part) => part.type === "tool-call");
}

/** The calls of the last reply, if they have not run. */
export function pendingCalls(facts: readonly Fact[]): ToolCallPart[] {
  const reply = dataOf(since(facts, ToolsRan), Replied).at(-1);
  return reply ? callsOf(reply) : [];
}

export function turnsOf(facts: readonly Fact[]): Turn[] {
  const turns: Turn[] = [];
  let calls: ToolCallPart[] = [];
  for (const fact of facts) {
    if (isFact(fact, Replied)) calls = callsOf(fact.data);
    if (isFact(fact, ToolsRan)) turns.push({ calls, results: fact.data.results });
  }
  return turns;
}

export function resultsOf(turns: readonly Turn[]): ToolResult[] {
  return turns.flatMap((turn) => turn.results);
}

/** The conversation as one model is to see it. More facts only ever add messages at the end. */
export function messagesFor(model: string, facts: readonly Fact[]): ModelMessage[] {
  const opening = [dataOf(facts, Prompted)[0]?.user, dataOf(facts, Restarted).at(-1)?.summary];
  const messages: ModelMessage[] = [{ role: "user", content: opening.filter(Boolean).join("\n\n") }];
  let calls: ToolCallPart[] = [];
  for (const fact of since(facts, Restarted)) {
    if (isFact(fact, Replied)) {
      const { parts } = fact.data;
      const content = fact.data.model === model ? [...parts] : portable(parts, messages.length);
      calls = content.filter((part) => part.type === "tool-call");
      // Providers refuse a turn that is empty or holds nothing but reasoning.
      if (content.some((part) => part.type !== "reasoning")) messages.push({ role: "assistant", content });
    } else if (isFact(fact, ToolsRan)) {
      messages.push(resultsMessage(calls, fact.data.results));
    } else if (isFact(fact, Reminded)) {
      messages.push({ role: "user", content: fact.data.text });
    }
  }
  return messages;
}

function resultsMessage(calls: readonly ToolCallPart[], results: readonly ToolResult[]): ModelMessage {
  return {
    role: "tool",
    content: calls.map(({ toolCallId, toolName }, index) => ({
      type: "tool-result",
      toolCallId,
      toolName,
      output: { type: results[index]?.failed ? "error-text" : "text", value: results[index]?.output ?? "" },
    })),
  };
}

/** Without reasoning, signatures and call ids, which only the model that made them accepts. */
function portable(parts: readonly ReplyPart[], position: number): ReplyPart[] {
  return unsigned(parts).map((part, index) =>
    part.type === "tool-call" ? { ...part, toolCallId: `call_${position}_${index}` } : part,
  );
}

function unsigned(parts: readonly ReplyPart[]): ReplyPart[] {
  return parts
    .filter((part) => part.type !== "reasoning")
    .map((part) => ({ ...part, providerOptions: undefined }));
}

/** A reply as it is journalled and sent back: free of secrets, and of parts that a provider would refuse. */
export function cleanReply(parts: readonly ReplyPart[], redact: (text: string) => string): ReplyPart[] {
  // Signed reasoning cannot be edited, so reasoning that holds a secret goes whole.
  const leaks = parts.some((part) => part.type === "reasoning" && redact(part.text) !== part.text);
  return (leaks ? unsigned(parts) : parts)
    .filter((part) => part.type !== "text" || part.text.trim() !== "")
    .map((part) => {
      if (part.type !== "tool-call") return { ...part, text: redact(part.text) };
      const toolName =
        redact(part.toolName)
          .replaceAll(/[^\w-]/g, "_")
          .slice(0, 64) || "_";
      return { ...part, toolName, input: isRecord(part.input) ? redactValue(part.input, redact) : {} };
    });
}

function redactValue(value: unknown, redact: (text: string) => string): unknown {
  if (typeof value === "string") return redact(value);
  if (Array.isArray(value)) return value.map((item) => redactValue(item, redact));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [redact(key), redactValue(item, redact)]),
  );
}
