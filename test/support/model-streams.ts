import type { Provider } from "./model-requests.ts";

export interface Usage {
  /** Cached tokens included. */
  input: number;
  output: number;
  cached: number;
  cacheWrite: number;
}

export interface Turn {
  id: string;
  model: string;
  thinking: string | undefined;
  text: string | undefined;
  calls: { id: string; name: string; input: unknown; json: string }[];
  usage: Usage | null;
  stop: "done" | "length" | "refusal" | "malformed";
}

/** The events of one reply: its content, then either its proper end or an error. */
export interface Events {
  content: object[];
  end: (object | string)[];
  error: object;
}

function anthropic({ id, model, thinking, text, calls, usage, stop }: Turn): Events {
  const blocks: [object, ...object[]][] = [];
  if (thinking) {
    blocks.push([
      { type: "thinking", thinking: "", signature: "" },
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: `signature-${id}` },
    ]);
  }
  if (text)
    blocks.push([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ]);
  for (const call of calls) {
    blocks.push([
      { type: "tool_use", id: call.id, name: call.name, input: {} },
      { type: "input_json_delta", partial_json: call.json },
    ]);
  }
  const input = {
    input_tokens: usage ? usage.input - usage.cached - usage.cacheWrite : 0,
    cache_read_input_tokens: usage?.cached ?? 0,
    cache_creation_input_tokens: usage?.cacheWrite ?? 0,
  };
  const done = calls.length > 0 ? "tool_use" : "end_turn";
  const stop_reason = { done, malformed: done, length: "max_tokens", refusal: "refusal" }[stop];
  return {
    content: [
      {
        type: "message_start",
        message: {
          id,
          model,
          type: "message",
          role: "assistant",
          content: [],
          usage: { ...input, output_tokens: 0 },
        },
      },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ],
    end: [
      {
        type: "message_delta",
        delta: { stop_reason },
        usage: { ...input, output_tokens: usage?.output ?? 0 },
      },
      { type: "message_stop" },
    ],
    error: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
  };
}

function google({ id, thinking, text, calls, usage, stop }: Turn): Events {
  const parts = [
    ...(thinking ? [{ text: thinking, thought: true }] : []),
    ...(text ? [{ text }] : []),
    ...calls.map(({ name, input }, index) => ({
      functionCall: { name, args: input },
      ...(index === 0 && { thoughtSignature: `signature-${id}` }),
    })),
  ];
  const reasons = {
    done: "STOP",
    length: "MAX_TOKENS",
    refusal: "SAFETY",
    malformed: "MALFORMED_FUNCTION_CALL",
  };
  return {
    content: parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] }, index: 0 }] })),
    end: [
      {
        candidates: [
          { content: { role: "model", parts: [{ text: "" }] }, finishReason: reasons[stop], index: 0 },
        ],
        ...(usage && {
          usageMetadata: {
            promptTokenCount: usage.input,
            cachedContentTokenCount: usage.cached,
            candidatesTokenCount: usage.output,
            totalTokenCount: usage.input + usage.output,
          },
        }),
      },
    ],
    error: { error: { code: 503, status: "UNAVAILABLE", message: "The model is overloaded." } },
  };
}

function openai({ id, model, thinking, text, calls, usage, stop }: Turn): Events {
  const items: [{ id: string; [field: string]: unknown }, ...object[]][] = [];
  if (thinking) {
    items.push([
      { type: "reasoning", id: `rs_${id}`, encrypted_content: `signature-${id}` },
      { type: "response.reasoning_summary_part.added", summary_index: 0 },
      { type: "response.reasoning_summary_text.delta", summary_index: 0, delta: thinking },
      { type: "response.reasoning_summary_part.done", summary_index: 0 },
    ]);
  }
  if (text) {
    items.push([
      { type: "message", id: `msg_${id}`, role: "assistant" },
      { type: "response.output_text.delta", content_index: 0, delta: text },
    ]);
  }
  for (const { id: call_id, name, json } of calls) {
    items.push([
      { type: "function_call", id: `fc_${call_id}`, call_id, name, arguments: json, status: "completed" },
      { type: "response.function_call_arguments.delta", delta: json },
    ]);
  }
  const reason = { done: null, malformed: null, length: "max_output_tokens", refusal: "content_filter" }[
    stop
  ];
  return {
    content: [
      { type: "response.created", response: { id, model, created_at: 1 } },
      ...items.flatMap(([item, ...deltas], output_index) => [
        { type: "response.output_item.added", output_index, item },
        ...deltas.map((delta) => ({ ...delta, item_id: item.id, output_index })),
        { type: "response.output_item.done", output_index, item },
      ]),
    ],
    end: [
      {
        type: reason ? "response.incomplete" : "response.completed",
        response: {
          id,
          incomplete_details: reason && { reason },
          usage: {
            input_tokens: usage?.input ?? 0,
            input_tokens_details: { cached_tokens: usage?.cached, cache_write_tokens: usage?.cacheWrite },
            output_tokens: usage?.output ?? 0,
          },
        },
      },
    ],
    error: {
      type: "error",
      sequence_number: 0,
      error: { type: "server_error", code: "server_error", message: "The server had an error.", param: null },
    },
  };
}

function compatible({ id, model, thinking, text, calls, usage, stop }: Turn): Events {
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    id,
    model,
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const done = calls.length > 0 ? "tool_calls" : "stop";
  const counts = usage && {
    prompt_tokens: usage.input,
    prompt_tokens_details: { cached_tokens: usage.cached },
    completion_tokens: usage.output,
  };
  return {
    content: [
      chunk({ role: "assistant", reasoning_content: thinking, content: text }),
      ...calls.map(({ id, name, json }, index) =>
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: json } }] }),
      ),
    ],
    end: [
      chunk({}, { done, malformed: done, length: "length", refusal: "content_filter" }[stop]),
      ...(counts ? [{ id, model, choices: [], usage: counts }] : []),
      "[DONE]",
    ],
    error: { error: { type: "server_error", message: "The server had an error." } },
  };
}

export const encoders: Record<Provider, (turn: Turn) => Events> = {
  anthropic,
  google,
  openai,
  "openai-compatible": compatible,
};

/** As server-sent events. Anthropic and OpenAI name each one after its type. */
export function serialise(events: (object | string)[]): string {
  return events
    .map((event) => {
      if (typeof event === "string") return `data: ${event}\n\n`;
      const name = "type" in event ? `event: ${String(event.type)}\n` : "";
      return `${name}data: ${JSON.stringify(event)}\n\n`;
    })
    .join("");
}
