import type { IncomingHttpHeaders } from "node:http";

export type Provider = "anthropic" | "google" | "openai" | "openai-compatible";
export type Step = "design" | "implement" | "triage" | "review";

/** One request, in the same shape whichever protocol carried it. */
export interface ModelRequest {
  provider: Provider;
  model: string;
  /** Told from the parameters of `finish`; undefined for any other schema. */
  step: Step | undefined;
  system: string;
  /** The first user message. */
  prompt: string;
  /** The newest user message, such as a reminder. */
  lastPrompt: string;
  /** How many assistant turns the conversation holds. */
  turn: number;
  /** The results of the last turn's calls. */
  toolResults: string[];
  tools: string[];
  maxOutputTokens: number;
  /** The raw body. */
  text: string;
  body: any;
  headers: IncomingHttpHeaders;
}

interface Entry {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
}

interface Decoded {
  model: string;
  entries: Entry[];
  tools: { name: string; schema: any }[];
  maxOutputTokens: number;
}

const textOf = (content: any): string =>
  typeof content === "string" ? content : (content ?? []).map((part: any) => part.text ?? "").join("");

const decoders: Record<Provider, (body: any, path: string) => Decoded> = {
  anthropic: (body) => ({
    model: body.model,
    entries: [
      { role: "system", text: textOf(body.system) },
      ...body.messages.flatMap(({ role, content }: any) =>
        content.map((part: any) =>
          part.type === "tool_result"
            ? { role: "tool", text: textOf(part.content) }
            : { role, text: part.text ?? "" },
        ),
      ),
    ],
    tools: (body.tools ?? []).map((tool: any) => ({ name: tool.name, schema: tool.input_schema })),
    maxOutputTokens: body.max_tokens,
  }),
  google: (body, path) => ({
    model: /models\/([^:]+):/.exec(path)![1]!,
    entries: [
      { role: "system", text: textOf(body.systemInstruction?.parts) },
      ...body.contents.flatMap(({ role, parts }: any) =>
        parts.map((part: any) =>
          part.functionResponse
            ? { role: "tool", text: part.functionResponse.response.content }
            : { role: role === "model" ? "assistant" : "user", text: part.text ?? "" },
        ),
      ),
    ],
    tools: (body.tools?.[0]?.functionDeclarations ?? []).map((tool: any) => ({
      name: tool.name,
      schema: tool.parameters ?? tool.parametersJsonSchema,
    })),
    maxOutputTokens: body.generationConfig?.maxOutputTokens,
  }),
  openai: (body) => ({
    model: body.model,
    entries: body.input.map((item: any) =>
      item.type === "function_call_output"
        ? { role: "tool", text: textOf(item.output) }
        : {
            role: item.role === "developer" ? "system" : (item.role ?? "assistant"),
            text: textOf(item.content),
          },
    ),
    tools: (body.tools ?? []).map((tool: any) => ({ name: tool.name, schema: tool.parameters })),
    maxOutputTokens: body.max_output_tokens,
  }),
  "openai-compatible": (body) => ({
    model: body.model,
    entries: body.messages.map(({ role, content }: any) => ({ role, text: textOf(content) })),
    tools: (body.tools ?? []).map((tool: any) => ({
      name: tool.function.name,
      schema: tool.function.parameters,
    })),
    maxOutputTokens: body.max_tokens,
  }),
};

const routes: [RegExp, Provider][] = [
  [/^\/v1\/messages$/, "anthropic"],
  [/^\/v1beta\/models\/[^:]+:streamGenerateContent/, "google"],
  [/^\/v1\/responses$/, "openai"],
  [/^\/v1\/chat\/completions$/, "openai-compatible"],
];

const stepMarks: [string, Step][] = [
  ["confidence", "design"],
  ["approval", "review"],
  ["advice", "triage"],
  ["summary", "implement"],
];

export function readRequest(path: string, headers: IncomingHttpHeaders, text: string): ModelRequest {
  const provider = routes.find(([route]) => route.test(path))?.[1];
  if (!provider) throw new Error(`No provider serves ${path}`);
  const body = JSON.parse(text);
  const { model, entries, tools, maxOutputTokens } = decoders[provider](body, path);
  const said = (role: Entry["role"], among = entries) =>
    among.filter((entry) => entry.role === role).map((entry) => entry.text);
  const answer = tools.find((tool) => tool.name === "finish")?.schema.properties ?? {};
  return {
    provider,
    model,
    step: stepMarks.find(([field]) => field in answer)?.[1],
    system: said("system").join(""),
    prompt: said("user")[0] ?? "",
    lastPrompt: said("user").at(-1) ?? "",
    turn: entries.filter(({ role }, i) => role === "assistant" && entries[i - 1]?.role !== role).length,
    toolResults: said("tool", entries.slice(entries.findLastIndex(({ role }) => role === "assistant") + 1)),
    tools: tools.map((tool) => tool.name),
    maxOutputTokens,
    text,
    body,
    headers,
  };
}
