import { z } from "zod";
import { SetupError } from "../../core/errors.ts";
import type { Checkout } from "../../workspace/types.ts";
import type { FileView } from "../facts.ts";
import type { ToolDeclaration } from "../providers/stream.ts";

/** A mistake that the model can mend. Its message goes back as the call's result. */
export class ToolError extends Error {}

export interface ToolContext {
  readonly checkout: Checkout;
  readonly signal: AbortSignal;
  readonly redact: (text: string) => string;
  /** Everything that the model has been shown of files, oldest first. */
  readonly views: readonly FileView[];
}

export interface ToolOutput {
  readonly output: string;
  readonly failed?: boolean;
  readonly view?: FileView;
}

export interface Tool extends ToolDeclaration {
  readonly effect: "read" | "edit" | "command";
  run(input: unknown, context: ToolContext): Promise<ToolOutput>;
}

export function defineTool<Input>(tool: {
  name: string;
  effect: Tool["effect"];
  description: string;
  input: z.ZodType<Input>;
  run: (input: Input, context: ToolContext) => Promise<ToolOutput>;
}): Tool {
  const { name, effect, description, input, run } = tool;
  return {
    name,
    effect,
    description,
    parameters: parametersOf(input),
    run: async (given, context) => run(await parseInput(input, given), context),
  };
}

export async function parseInput<Input>(schema: z.ZodType<Input>, input: unknown): Promise<Input> {
  const parsed = await schema.safeParseAsync(input);
  if (parsed.success) return parsed.data;
  throw new ToolError(
    `The arguments are not valid. Correct them and call again.\n${z.prettifyError(parsed.error)}`,
  );
}

export function parametersOf(schema: z.ZodType): ToolDeclaration["parameters"] {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
  });
  if (parameters.type !== "object") throw new SetupError("An agent's output schema must be a z.object().");
  return parameters as ToolDeclaration["parameters"];
}
