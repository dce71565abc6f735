import { getSystemErrorMap } from "node:util";
import type { ToolCallPart } from "ai";
import { z } from "zod";
import type { Checkout } from "../../workspace/types.ts";
import type { Conversation } from "../conversation.ts";
import type { ToolResult } from "../facts.ts";
import type { ToolDeclaration } from "../providers/stream.ts";
import { abridge, oneLine } from "../text.ts";
import { runCommand } from "./command.ts";
import { deleteFile, editFile, writeFile } from "./edit.ts";
import { listFiles, search } from "./find.ts";
import { readFile } from "./read.ts";
import { parametersOf, parseInput, type Tool, ToolError, type ToolOutput } from "./tool.ts";

const MAX_RESULT_CHARS = 45_000;
/** For all the results of one reply, which must fit the next request together. */
const MAX_TURN_CHARS = 200_000;

const FINISH =
  "Ends your work and hands over your answer. It is the only way to end, and nothing that you write outside it is " +
  "read. Call it once, when the work is done or you have found that it cannot be done.";

const Subject = z.object({ command: z.string(), pattern: z.string(), path: z.string() }).partial().catch({});

/** The tools of one conversation. */
export class Toolbox {
  readonly declarations: readonly ToolDeclaration[];
  readonly #tools: readonly Tool[];
  readonly #conversation: Conversation;
  readonly #checkout: () => Promise<Checkout>;
  readonly #signal: AbortSignal;

  constructor(conversation: Conversation, checkout: () => Promise<Checkout>, signal: AbortSignal) {
    const editing = conversation.edits ? [writeFile, editFile, deleteFile, runCommand] : [];
    this.#tools = [readFile, listFiles, search, ...editing];
    const finish = { name: "finish", description: FINISH, parameters: parametersOf(conversation.output) };
    this.declarations = [...this.#tools, finish];
    this.#conversation = conversation;
    this.#checkout = checkout;
    this.#signal = signal;
  }

  mayChangeFiles(calls: readonly ToolCallPart[]): boolean {
    return calls.some(({ toolName }) => (this.#find(toolName)?.effect ?? "read") !== "read");
  }

  /** Runs the calls of one reply in order, except that `finish` comes last. The results are in the calls' order. */
  async run(calls: readonly ToolCallPart[], earlier: readonly ToolResult[]): Promise<ToolResult[]> {
    const done = new Map<ToolCallPart, ToolResult>();
    for (const call of calls.toSorted(
      (a, b) => Number(a.toolName === "finish") - Number(b.toolName === "finish"),
    )) {
      this.#signal.throwIfAborted();
      const siblings = [...done.values()];
      const outcome =
        call.toolName === "finish" ? this.#finish(call, siblings) : this.#use(call, siblings, earlier);
      const { output, failed = false, view } = await outcome.catch(explain);
      const { command, pattern, path } = Subject.parse(call.input);
      done.set(call, {
        tool: call.toolName,
        subject: call.toolName === "finish" ? "" : oneLine(command ?? pattern ?? path ?? "", 120),
        output: abridge(this.#conversation.workspace.redact(output), MAX_RESULT_CHARS),
        failed,
        view,
      });
    }
    return calls.flatMap((call) => done.get(call) ?? []);
  }

  async #use(
    call: ToolCallPart,
    siblings: readonly ToolResult[],
    earlier: readonly ToolResult[],
  ): Promise<ToolOutput> {
    const tool = this.#find(call.toolName);
    if (!tool) {
      const names = this.declarations.map(({ name }) => name).join(", ");
      throw new ToolError(`You have no tool named ${call.toolName}. Your tools are ${names}.`);
    }
    if (
      tool.effect !== "edit" &&
      siblings.reduce((sum, { output }) => sum + output.length, 0) > MAX_TURN_CHARS
    ) {
      throw new ToolError(
        "Not run: the earlier calls of this reply returned too much. Call again if you still need it.",
      );
    }
    const { workspace } = this.#conversation;
    const checkout = await this.#checkout();
    const views = [...earlier, ...siblings].flatMap((result) => result.view ?? []);
    return tool.run(call.input, {
      checkout,
      views,
      signal: this.#signal,
      redact: (text) => workspace.redact(text),
    });
  }

  async #finish(call: ToolCallPart, siblings: readonly ToolResult[]): Promise<ToolOutput> {
    // A call to an unknown tool may have been meant as an edit.
    const isEdit = (name: string) => name !== "finish" && (this.#find(name)?.effect ?? "edit") === "edit";
    if (this.#conversation.edits && siblings.some(({ tool, failed }) => failed && isEdit(tool))) {
      throw new ToolError(
        "Not finished, because an edit in the same reply failed. Mend that, then call finish again.",
      );
    }
    await parseInput(this.#conversation.output, call.input);
    return { output: "Finished." };
  }

  #find(name: string): Tool | undefined {
    return this.#tools.find((tool) => tool.name === name);
  }
}

/** What a path of the model's choosing can cause. Anything else, such as a full disk, is not the model's to mend. */
const PathFault = z.object({
  code: z.enum(["EACCES", "EEXIST", "EISDIR", "ELOOP", "ENAMETOOLONG", "ENOENT", "ENOTDIR", "EPERM"]),
  errno: z.number(),
});

function explain(error: unknown): ToolOutput {
  if (error instanceof ToolError) return { output: error.message, failed: true };
  const fault = PathFault.safeParse(error).data;
  if (!fault) throw error;
  return {
    output: `That path cannot be used: ${getSystemErrorMap().get(fault.errno)?.[1]} (${fault.code}).`,
    failed: true,
  };
}
