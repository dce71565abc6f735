import { stripVTControlCharacters } from "node:util";
import pLimit from "p-limit";
import { modelName } from "../../config/agents.ts";
import type { StepContext } from "../../core/context.ts";
import type { Fact } from "../../core/facts.ts";
import type { Conversation } from "../conversation.ts";
import { Replied, type ToolResult, ToolsRan } from "../facts.ts";
import { abridge, oneLine } from "../text.ts";
import { cleanReply } from "../transcript.ts";
import type { WorkingCopy } from "../working-copy.ts";

/** The end of a message is kept, since the answer is there. */
const MAX_HELD_CHARS = 400_000;
const MAX_MESSAGE_CHARS = 16_000;
const MAX_RESULT_CHARS = 4000;
/** More calls than this in one run of the program are not journalled. */
const MAX_CALLS = 2000;

/** Journals what a program says and does as the facts that a model's turns leave. */
export class Recorder {
  readonly #context: StepContext;
  readonly #conversation: Conversation;
  readonly #files: WorkingCopy;
  readonly #stop: () => void;
  readonly #inOrder = pLimit(1);
  #said = "";
  #calls = 0;
  #saveDue = false;
  #failure: { error: unknown } | undefined;

  constructor(context: StepContext, conversation: Conversation, files: WorkingCopy, stop: () => void) {
    this.#context = context;
    this.#conversation = conversation;
    this.#files = files;
    this.#stop = stop;
  }

  /** What it has said since its last tool call, without colour or secrets. */
  get lastWords(): string {
    return this.#clean(this.#said).slice(-MAX_HELD_CHARS / 2);
  }

  say(text: string): void {
    this.#said += text;
    if (this.#said.length > 2 * MAX_HELD_CHARS) this.#said = this.#said.slice(-MAX_HELD_CHARS);
  }

  /** Ends the message under way, and returns it. */
  takeWords(): string {
    const words = this.lastWords;
    this.#said = "";
    return words;
  }

  /** A call that has ended, with the words that led to it and, if it may have changed them, the files. */
  called(words: string, result: ToolResult, mayChangeFiles: boolean): void {
    if (this.#calls >= MAX_CALLS) return;
    this.#record(this.turnFacts(words, result), mayChangeFiles);
  }

  /** For a program that changes files without telling: a script, or an agent in the middle of a long call. */
  saveFiles(): void {
    if (!this.#saveDue) this.#record([], true);
  }

  #record(facts: readonly Fact[], mayChangeFiles: boolean): void {
    this.#saveDue ||= mayChangeFiles && this.#conversation.edits;
    this.enqueue(async () => {
      const saving = this.#saveDue;
      this.#saveDue = false;
      // The program is still at work, so this snapshot may fail. The one after it has ended must not.
      const saved = saving ? await this.#files.saveWithinLimits().catch(() => {}) : undefined;
      const all = [...facts, ...(saved?.facts ?? [])];
      if (all.length > 0) await this.#context.record(...all);
    });
  }

  turnFacts(words: string, result: ToolResult, input?: unknown): Fact[] {
    const subject = oneLine(this.#clean(result.subject), 120);
    const output = abridge(this.#clean(result.output), MAX_RESULT_CHARS);
    const toolCallId = `call_${this.#calls++}`;
    const parts = cleanReply(
      [
        { type: "text", text: abridge(words, MAX_MESSAGE_CHARS) },
        {
          type: "tool-call",
          toolCallId,
          toolName: result.tool,
          input: input ?? (subject ? { subject } : {}),
        },
      ],
      (text) => this.#conversation.workspace.redact(text),
    );
    return [
      Replied({ model: modelName(this.#conversation.agent), parts, tokens: null }),
      ToolsRan({ results: [{ ...result, subject, output }] }),
    ];
  }

  /** Writes go in the order of their causes. If one fails, the program is stopped and `settled` rejects. */
  enqueue(write: () => Promise<void>): void {
    this.#inOrder(write).catch((error: unknown) => {
      this.#failure ??= { error };
      this.#stop();
    });
  }

  async settled(): Promise<void> {
    await this.#inOrder(() => {});
    if (this.#failure) throw this.#failure.error;
  }

  #clean(text: string): string {
    return this.#conversation.workspace.redact(stripVTControlCharacters(text));
  }
}
