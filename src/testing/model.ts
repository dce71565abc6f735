import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { messageOf } from "../core/errors.ts";

/** One request to the model. */
export interface Question {
  /** The model's name, which in a testbed is the agent's. */
  readonly agent: string;
  /** The first user message: the task, if there is one, and the step's prompt. */
  readonly opening: string;
  /** The parameters of the `finish` tool, which tell one agent's steps apart. */
  readonly finishFields: readonly string[];
  /** How many replies this conversation has had. */
  readonly turn: number;
  /** What the calls of the last reply gave. */
  readonly toolResults: readonly string[];
}

export interface ToolCall {
  readonly name: string;
  readonly input: object;
}

type Reply = ToolCall | readonly ToolCall[];

/** What it throws blocks the run at once, and shows in the reason. */
export type Script = (question: Question) => Reply | Promise<Reply>;

export const call = (name: string, input: object): ToolCall => ({ name, input });
export const finish = (answer: object): ToolCall => call("finish", answer);
export const write = (path: string, content: string): ToolCall => call("write_file", { path, content });

const Text = z.union([
  z.string(),
  z.array(z.object({ text: z.string() })).transform((parts) => parts.map(({ text }) => text).join("\n")),
]);

const ChatRequest = z.object({
  model: z.string(),
  messages: z.array(z.object({ role: z.string(), content: Text.nullish() })),
  tools: z.array(
    z.object({
      function: z.object({
        name: z.string(),
        parameters: z.object({ properties: z.looseObject({}).optional() }),
      }),
    }),
  ),
});

/** Serves a script on loopback, as OpenAI's streaming chat completions. */
export async function startScriptedModel(
  script: Script,
): Promise<{ baseUrl: string; close(): Promise<void> }> {
  const server = createServer((request, response) => void respond(script, request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = z.object({ port: z.number() }).parse(server.address());
  return {
    baseUrl: `http://127.0.0.1:${port}/v1`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function respond(script: Script, request: IncomingMessage, response: ServerResponse): Promise<void> {
  try {
    const question = questionIn(ChatRequest.parse(await json(request)));
    const body = eventStream([await script(question)].flat(), question.turn);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(body);
  } catch (error) {
    const body = JSON.stringify({ error: { message: messageOf(error) } });
    response.writeHead(400, { "content-type": "application/json" }).end(body);
  }
}

function questionIn({ model, messages, tools }: z.infer<typeof ChatRequest>): Question {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  const finishTool = tools.find((tool) => tool.function.name === "finish");
  return {
    agent: decodeURIComponent(model),
    opening: messages.find(({ role }) => role === "user")?.content ?? "",
    finishFields: Object.keys(finishTool?.function.parameters.properties ?? {}),
    turn: messages.filter(({ role }) => role === "assistant").length,
    toolResults: messages
      .slice(lastReply + 1)
      .flatMap(({ role, content }) => (role === "tool" ? (content ?? "") : [])),
  };
}

function eventStream(calls: readonly ToolCall[], turn: number): string {
  const toolCalls = calls.map(({ name, input }, index) => ({
    index,
    id: `call_${turn}_${index}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const chunks = [
    { choices: [{ index: 0, delta: { role: "assistant", tool_calls: toolCalls } }] },
    {
      choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }],
      usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
    },
  ];
  return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"]
    .map((data) => `data: ${data}\n\n`)
    .join("");
}
