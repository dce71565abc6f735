import type {
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
  ToolCallUpdate,
  ToolKind,
} from "@agentclientprotocol/sdk";
import type { Recorder } from "./recorder.ts";

const CHANGES_FILES: readonly ToolKind[] = ["edit", "delete", "move"];
const CHANGES_NOTHING: readonly ToolKind[] = ["read", "search", "think", "fetch", "switch_mode"];

interface OpenCall {
  readonly words: string;
  readonly kind: ToolKind;
  readonly title: string;
  readonly output: string;
}

/** The sandbox is the boundary, so only a read-only role's edits are refused. Each answer covers one call, if it can. */
export function decidePermission(
  { toolCall, options }: RequestPermissionRequest,
  edits: boolean,
): RequestPermissionResponse {
  const verb = edits || !CHANGES_FILES.includes(toolCall.kind ?? "other") ? "allow" : "reject";
  const [option] = ["once", "always"].flatMap((span) =>
    options.filter(({ kind }) => kind === `${verb}_${span}`),
  );
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

/** Gathers the pieces of an agent's messages and tool calls, and hands each call on when it has ended. */
export class Activity {
  readonly #recorder: Recorder;
  readonly #open = new Map<string, OpenCall>();
  readonly #ended = new Set<string>();

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  take(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      this.#recorder.say(update.content.text);
    } else if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      if (update.sessionUpdate === "tool_call") this.#ended.delete(update.toolCallId);
      this.takeCall(update);
    }
  }

  /** An update holds only the fields that have changed. */
  takeCall(update: ToolCallUpdate): void {
    const { toolCallId: id, status } = update;
    if (this.#ended.has(id)) return;
    const known = this.#open.get(id) ?? {
      words: this.#recorder.takeWords(),
      kind: "other",
      title: "",
      output: "",
    };
    const call = {
      words: known.words,
      kind: update.kind ?? known.kind,
      title: update.title ?? known.title,
      output: outputOf(update) || known.output,
    };
    this.#open.set(id, call);
    if (status === "completed" || status === "failed") this.#end(id, call, status === "failed");
  }

  /** A call that never ended is worth seeing most of all: it is where the agent hung or died. */
  close(): void {
    for (const [id, call] of this.#open) this.#end(id, call, true);
  }

  #end(id: string, { words, kind, title, output }: OpenCall, failed: boolean): void {
    this.#open.delete(id);
    this.#ended.add(id);
    this.#recorder.called(
      words,
      { tool: kind, subject: title, output, failed },
      !CHANGES_NOTHING.includes(kind),
    );
  }
}

function outputOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((item) => {
    if (item.type === "diff") return `Changed ${item.path}`;
    return item.type === "content" && item.content.type === "text" ? item.content.text : [];
  });
  if (texts.length > 0 || rawOutput === undefined || rawOutput === null) return texts.join("\n");
  return typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
}
