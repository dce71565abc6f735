import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { type Question, type ToolCall, scriptedReply } from "./script.ts";

const Text = z.union([
  z.string(),
  z.array(z.object({ text: z.string() })).transform((parts) => parts.map(({ text }) => text).join("\n")),
]);

const ChatRequest = z.object({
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

/** Serves the demo's script on loopback, as OpenAI's streaming chat completions. */
export async function startScriptedModel(): Promise<{ baseUrl: string; close(): Promise<void> }> {
  const server = createServer((request, response) => void answer(request, response));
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

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  try {
    const question = questionIn(ChatRequest.parse(await json(request)));
    const body = eventStream(await scriptedReply(question), question.turn);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(body);
  } catch (error) {
    const body = JSON.stringify({ error: { message: messageOf(error) } });
    response.writeHead(400, { "content-type": "application/json" }).end(body);
  }
}

function questionIn({ messages, tools }: z.infer<typeof ChatRequest>): Question {
  const finish = tools.find((tool) => tool.function.name === "finish");
  return {
    opening: messages.find(({ role }) => role === "user")?.content ?? "",
    finishFields: Object.keys(finish?.function.parameters.properties ?? {}),
    turn: messages.filter(({ role }) => role === "assistant").length,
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
