import { ModelCall, Prompted, Replied, type ReplyPart, ToolsRan } from "../agents/facts.ts";
import type { RunEvent } from "../core/events.ts";
import { isFact } from "../core/facts.ts";
import type { Engine } from "../engine/engine.ts";
import { firstLine } from "./first-line.ts";
import { type LogLine, logLineOf } from "./log.ts";
import { describeCost } from "./money.ts";
import type { Entry } from "./reader.ts";
import { usageOf } from "./tally.ts";

/** One thing that was said or done. `subject` is a short line and `text` is whatever there is to read. */
export interface Passage {
  readonly kind: "prompt" | "text" | "reasoning" | "call" | "result" | "usage" | "note";
  readonly subject: string;
  readonly text: string;
  readonly failed?: boolean;
}

export interface TranscriptItem {
  readonly index: number;
  readonly time: number;
  readonly step: string;
  readonly passages: readonly Passage[];
}

export interface TranscriptPage {
  readonly items: readonly TranscriptItem[];
  readonly total: number;
}

interface Position extends Pick<LogLine, "journal" | "seq" | "step"> {
  readonly line?: Pick<LogLine, "msg" | "level">;
}

const MAX_TEXT_LENGTH = 50_000;

/** Holds only where each item is. Their text stays in the journal until a page asks for it. */
export class Transcript {
  readonly #engine: Engine;
  readonly #positions: Position[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  add(entry: Entry): void {
    const { event, journal, seq, step } = entry;
    const position = { journal, seq, step };
    const spoken = [Prompted, Replied, ToolsRan, ModelCall].map(({ factName }) => factName);
    if (event.type === "fact" && spoken.includes(event.name)) return void this.#positions.push(position);
    const line = logLineOf(entry);
    if (line && line.level !== "debug") this.#positions.push({ ...position, line });
  }

  /** Without an offset, the last page. */
  async page(limit: number, offset = Math.max(0, this.#positions.length - limit)): Promise<TranscriptPage> {
    const total = this.#positions.length;
    const items = this.#positions
      .slice(offset, offset + limit)
      .map(async ({ journal, seq, step, line }, index) => {
        const events = await this.#engine.events(journal, seq - 1, 1);
        const note =
          line && ({ kind: "note", subject: line.msg, text: "", failed: line.level === "warn" } as const);
        return events.map((event) => ({
          index: offset + index,
          time: event.at,
          step,
          passages: note ? [note] : passagesOf(event).map(clipped),
        }));
      });
    return { items: (await Promise.all(items)).flat(), total };
  }
}

function passagesOf(event: RunEvent): Passage[] {
  if (event.type !== "fact") return [];
  if (isFact(event, Prompted)) {
    return [
      {
        kind: "prompt",
        subject: firstLine(event.data.user),
        text: `${event.data.system}\n\n${event.data.user}`,
      },
    ];
  }
  if (isFact(event, Replied)) return event.data.parts.map(passageOf);
  if (isFact(event, ToolsRan)) {
    return event.data.results.map(({ tool, subject, output: text, failed }) => ({
      kind: "result",
      subject: `${tool} ${subject}`.trim(),
      text,
      failed,
    }));
  }
  if (!isFact(event, ModelCall)) return [];
  const { model, inputTokens, outputTokens, outcome } = event.data;
  const cost = describeCost(usageOf(event.data));
  const subject = `${model} · ${inputTokens} in, ${outputTokens} out · ${cost}`;
  const failed = outcome !== "ok";
  return [{ kind: "usage", subject: failed ? `${subject} · ${outcome}` : subject, text: "", failed }];
}

function passageOf(part: ReplyPart): Passage {
  if (part.type !== "tool-call") return { kind: part.type, subject: "", text: part.text };
  const fields = Object.entries(part.input ?? {}).map(([name, value]) => ({
    name,
    value: typeof value === "string" ? value : JSON.stringify(value),
  }));
  const target = fields.find(({ name }) => ["path", "command", "pattern"].includes(name))?.value ?? "";
  return {
    kind: "call",
    subject: `${part.toolName} ${target}`.trim(),
    text: fields.map(({ name, value }) => `${name}:${value.includes("\n") ? "\n" : " "}${value}`).join("\n"),
  };
}

function clipped(passage: Passage): Passage {
  const more = passage.text.length - MAX_TEXT_LENGTH;
  if (more <= 0) return passage;
  const rest = `\n… and ${more} more characters, which \`greenbranch export\` has.`;
  return { ...passage, text: passage.text.slice(0, MAX_TEXT_LENGTH) + rest };
}
