import { APICallError } from "ai";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { parseJson } from "../../workspace/json.ts";
import type { CallOutcome } from "../facts.ts";

export interface Fault {
  readonly outcome: Exclude<CallOutcome, "ok">;
  /** The provider's own words, which can echo a key. */
  readonly detail: string;
  readonly status?: number;
  /** How long the provider asked to be left alone. */
  readonly retryAfterMs?: number;
  /** False when the provider turned the request away or never got it. */
  readonly billable: boolean;
}

export class NotAStream extends Error {}

const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = lenient(z.string());

/** Anthropic's details are one object and Google's a list. */
const Detail = z.object({
  error_code: text,
  retryDelay: text,
  violations: lenient(z.array(z.object({ quotaId: text, quotaValue: text }))),
});

const ErrorFields = z.object({
  message: text,
  type: text,
  code: lenient(z.union([z.string(), z.number()])),
  details: lenient(z.union([z.array(Detail), Detail.transform((detail) => [detail])])),
});
type ErrorFields = z.infer<typeof ErrorFields>;

const ErrorBody = z.union([
  z.object({ error: ErrorFields }).transform((body) => body.error),
  z.object({ response: z.object({ error: ErrorFields }) }).transform((body) => body.response.error),
  ErrorFields,
]);

/** Overflow has no status or field of its own at most providers. */
const OVERFLOW =
  /prompt is too long|context[ _](length|window|size|limit)|input token count.*exceeds|maximum prompt length/i;

/** An error inside a stream has a type in place of a status. */
const statusOfType: Readonly<Record<string, number>> = {
  invalid_request_error: 400,
  context_length_exceeded: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  rate_limit_error: 429,
  rate_limit_exceeded: 429,
};

/** Failures of name lookup, connection and TLS, which come before the request is sent. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|^UNABLE_TO_/;

/** How undici reports a proxy that would not open a tunnel. */
const NO_TUNNEL = /^Proxy response \((\d+)\)/;

/** Reads status, headers and error fields. A model's own words never get here. */
export function classify(error: unknown, now: number): Fault {
  if (error instanceof NotAStream) return { outcome: "rejected", detail: error.message, billable: true };
  const causes = causesOf(error);
  const ofProxy = Number(causes.map((cause) => NO_TUNNEL.exec(messageOf(cause))?.[1]).find(Boolean));
  if (ofProxy) {
    const detail = "the proxy in HTTPS_PROXY or HTTP_PROXY would not connect to it";
    return { outcome: outcomeOf(ofProxy, {}, detail), detail, status: ofProxy, billable: false };
  }
  const call = APICallError.isInstance(error) ? error : undefined;
  const fields = ErrorBody.safeParse(call ? parseJson(call.responseBody ?? "") : error).data ?? {};
  const refused = call?.statusCode !== undefined && call.statusCode >= 300;
  const status = refused ? call.statusCode : statusInStream(fields);
  const detail = fields.message ?? (call?.responseBody || [...new Set(causes.map(messageOf))].join(": "));
  return {
    outcome: outcomeOf(status, fields, detail),
    detail,
    status,
    retryAfterMs: statedDelay(call?.responseHeaders ?? {}, fields, now),
    billable: !refused && !causes.some(isBeforeSending),
  };
}

function outcomeOf(status: number | undefined, fields: ErrorFields, detail: string): Fault["outcome"] {
  const details = fields.details ?? [];
  const codes = [fields.type, fields.code, ...details.map((each) => each.error_code)];
  if (codes.includes("insufficient_quota") || codes.includes("enforced_spend_limit_reached"))
    return "spend-cap";
  if (status === undefined || status >= 500 || [408, 409, 499].includes(status)) return "unavailable";
  if (status === 429) {
    const quotas = details.flatMap((each) => each.violations ?? []);
    // Google gives a quota of zero in a field or, more often, only in the message.
    if (quotas.some((quota) => quota.quotaValue === "0") || /\blimit: 0\b(?!\.\d)/.test(detail))
      return "spend-cap";
    if (quotas.some((quota) => quota.quotaId?.includes("PerDay"))) return "daily-quota";
    // OpenAI's answer to one request that is larger than a whole minute's allowance: waiting never helps.
    return detail.startsWith("Request too large") ? "overflow" : "rate-limit";
  }
  return status === 413 || OVERFLOW.test(`${fields.code} ${detail}`) ? "overflow" : "rejected";
}

function statusInStream({ code, type }: ErrorFields): number | undefined {
  if (typeof code === "number") return code >= 400 && code < 600 ? code : undefined;
  return statusOfType[code ?? ""] ?? statusOfType[type ?? ""];
}

function statedDelay(headers: Record<string, string>, fields: ErrorFields, now: number): number | undefined {
  const retryAfter = headers["retry-after"] || "none";
  const retryDelay = fields.details?.find((each) => each.retryDelay)?.retryDelay ?? "";
  return [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    Number(retryAfter) * 1000,
    Date.parse(retryAfter) - now,
    Number.parseFloat(retryDelay) * 1000,
  ].find(Number.isFinite);
}

function causesOf(error: unknown): unknown[] {
  if (error instanceof AggregateError) return error.errors.flatMap(causesOf);
  return error instanceof Error && error.cause !== undefined ? [error, ...causesOf(error.cause)] : [error];
}

function isBeforeSending(error: unknown): boolean {
  const { code = "", syscall } = z.object({ code: text, syscall: text }).safeParse(error).data ?? {};
  return syscall === "connect" || NEVER_SENT.test(code) || messageOf(error) === "bad port";
}
