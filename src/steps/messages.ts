import { randomUUID } from "node:crypto";
import type { StepContext } from "../core/context.ts";
import { defineFact } from "../core/facts.ts";

/** What one agent says to another. */
export interface Message<Payload = unknown> {
  readonly sender: string;
  readonly recipient: string;
  readonly type: "request" | "response" | "status" | "error";
  readonly payload: Payload;
  /** ISO 8601. */
  readonly time: string;
  /** Shared by a request and everything that answers it. */
  readonly correlationId: string;
}

/** The payload of the message that ends an exchange. */
export interface AgentResponse<Data = unknown> {
  readonly status: "success" | "partial" | "failed";
  readonly data: Data;
  readonly errors: readonly string[];
  readonly warnings: readonly string[];
  readonly metadata: Readonly<Record<string, unknown>>;
}

/** Puts a message on record, as a step's fact or as a signal. `export` lists both. */
export const Sent = defineFact<Message>("message");

type Draft<Payload> = Pick<Message<Payload>, "sender" | "recipient" | "payload"> &
  Partial<Pick<Message, "type" | "correlationId">>;

/** A request that opens a new exchange, unless the draft says otherwise. */
export function message<Payload>(draft: Draft<Payload>): Message<Payload> {
  const { sender, recipient, type = "request", payload, correlationId = randomUUID() } = draft;
  return { sender, recipient, type, payload, time: new Date().toISOString(), correlationId };
}

/** The request that a visit answers. It is recorded once, so every attempt has the same one. */
export async function openRequest<Payload>(
  context: StepContext,
  draft: () => Draft<Payload>,
): Promise<Message<Payload>> {
  if (context.recorded(Sent).length === 0) await context.record(Sent(message(draft())));
  return context.recorded(Sent)[0] as Message<Payload>;
}

export function response<Data>(
  status: AgentResponse["status"],
  data: Data,
  { errors = [], warnings = [], metadata = {} }: Partial<Omit<AgentResponse, "status" | "data">> = {},
): AgentResponse<Data> {
  return { status, data, errors, warnings, metadata };
}

/** The recipient's answer. A failure is sent as a message of type `error`. */
export function replyTo<Data>(
  { sender, recipient, correlationId }: Pick<Message, "sender" | "recipient" | "correlationId">,
  answer: AgentResponse<Data>,
): Message<AgentResponse<Data>> {
  const type = answer.status === "failed" ? "error" : "response";
  return message({ sender: recipient, recipient: sender, type, payload: answer, correlationId });
}
