import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { type ModelRequest, readRequest } from "./model-requests.ts";
import { encoders, serialise, type Usage } from "./model-streams.ts";

export type { ModelRequest };

export interface Call {
  name: string;
  /** A string is sent as it is, in place of JSON. */
  input: unknown;
}

export interface Reply {
  calls?: Call[];
  text?: string;
  /** Sent as signed reasoning. */
  thinking?: string;
  /** By default, a token for every four characters. Null reports none. */
  usage?: Partial<Usage> | null;
  /**
   * After the content: `cut` ends the stream cleanly but early, `reset` drops the socket, `stall` goes silent
   * and `error` sends an error event. `hang` sends no headers at all. `length`, `refusal` and `malformed`
   * (Gemini only) are finish reasons.
   */
  fault?: "cut" | "reset" | "stall" | "error" | "hang" | "length" | "refusal" | "malformed";
}

export interface Rejection {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export type Script = (request: ModelRequest) => Reply | Rejection | Promise<Reply | Rejection>;

/** A loopback server for all four protocols. An OpenAI-compatible agent's `baseUrl` is `${url}/v1`. */
export async function startModels(script: Script) {
  const requests: ModelRequest[] = [];
  const server = createServer((incoming, response) => {
    const serve = async () => {
      const request = readRequest(incoming.url!, incoming.headers, await readText(incoming));
      const serial = requests.push(request);
      const answer = await script(request);
      if ("status" in answer) reject(response, answer);
      else stream(response, request, answer, `r${serial}`);
    };
    // A 400 is not retried, so a broken script ends its run at once and shows in the reason.
    serve().catch((error) => reject(response, rejection(400, `The script threw: ${error?.stack ?? error}`)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  };
  return {
    url,
    env: {
      ANTHROPIC_API_KEY: "dummy-anthropic-key-0123456789",
      GOOGLE_API_KEY: "dummy-google-key-0123456789",
      OPENAI_API_KEY: "dummy-openai-key-0123456789",
      ANTHROPIC_BASE_URL: url,
      GOOGLE_GEMINI_BASE_URL: url,
      OPENAI_BASE_URL: `${url}/v1`,
    },
    requests,
    close,
  };
}

function reject(response: ServerResponse, { status, headers, body }: Rejection) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(
    typeof body === "string" ? body : JSON.stringify(body ?? rejection(status, "Scripted fault").body),
  );
}

function stream(response: ServerResponse, request: ModelRequest, reply: Reply, id: string) {
  const { fault } = reply;
  if (fault === "hang") return;
  const calls = (reply.calls ?? []).map(({ name, input }, index) => ({
    id: `call_${id}_${index}`,
    name,
    input,
    json: typeof input === "string" ? input : JSON.stringify(input),
  }));
  const tokens = (text: string) => Math.ceil(text.length / 4);
  const output =
    fault === "length" ? Infinity : tokens(JSON.stringify([reply.thinking, reply.text, reply.calls]));
  const usage = {
    input: tokens(request.text),
    output: Math.min(output, request.maxOutputTokens),
    cached: 0,
    cacheWrite: 0,
    ...reply.usage,
  };
  const { content, end, error } = encoders[request.provider]({
    id,
    model: request.model,
    thinking: reply.thinking,
    text: reply.text,
    calls,
    usage: reply.usage === null ? null : usage,
    stop: fault === "length" || fault === "refusal" || fault === "malformed" ? fault : "done",
  });
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  if (fault === "reset") response.write(serialise(content), () => response.destroy());
  else if (fault === "stall") response.write(serialise(content));
  else if (fault === "cut") response.end(serialise(content));
  else response.end(serialise([...content, ...(fault === "error" ? [error] : end)]));
}

/** An error whose body every provider's client can read. `fields` join its `error` object. */
export function rejection(status: number, message: string, fields: object = {}): Rejection {
  return {
    status,
    body: { type: "error", error: { type: "api_error", code: status, status: "ERROR", message, ...fields } },
  };
}

export const rateLimit = (seconds: number): Rejection => ({
  ...rejection(429, "Rate limit reached", { type: "rate_limit_error" }),
  headers: { "retry-after": String(seconds) },
});

export const reply = (...calls: Call[]): Reply => ({ calls });

export const call = (name: string, input: unknown = {}): Call => ({ name, input });
export const finish = (input: unknown = { summary: "Done." }) => call("finish", input);
export const read = (path: string, range: { offset?: number; limit?: number } = {}) =>
  call("read_file", { path, ...range });
export const write = (path: string, content: string) => call("write_file", { path, content });
export const edit = (path: string, old_text: string, new_text: string) =>
  call("edit_file", { path, old_text, new_text });
export const remove = (path: string) => call("delete_file", { path });
export const run = (command: string) => call("run_command", { command });

/** The input of `finish` in the design step. */
export const adr = (overrides: object = {}) => ({
  title: "Build what the task asks",
  problem: "The project lacks what the task describes.",
  solution: "Add it in one small module.",
  implementation: "Write the module, then export it.",
  testing: "Unit tests cover each branch.",
  acceptanceCriteria: ["The new behaviour works and is tested"],
  dependencies: [],
  complexity: "medium",
  confidence: 0.8,
  ...overrides,
});

/** The input of `finish` in the review step. */
export const verdict = (overrides: object = {}) => ({
  approval: true,
  feedback: "The change meets every criterion.",
  suggestions: [],
  ...overrides,
});
