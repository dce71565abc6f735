import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import { z } from "zod";
import { PRESETS } from "../../config/presets.ts";
import { Activity, decidePermission } from "./acp-updates.ts";
import type { Exchange } from "./exchange.ts";
import { type Ending, faultIn, faultOfExit } from "./faults.ts";
import { hasLogin, keyOf } from "./installed.ts";
import { earlierSession, type Session, sessionFact } from "./session.ts";

/** For a program that has replied to write out its conversation and leave. */
const GOODBYE_MS = 2000;
/** Gemini CLI is still replaying a conversation after it has answered the request to load it. */
const REPLAY_QUIET_MS = 250;
/** A program that replies and exits at once has not crashed. */
const LAST_MESSAGE_MS = 100;
const AUTH_REQUIRED = -32_000;
/** How Codex ends a turn, as if all were well, when its provider has failed. */
const CODEX_FAILURE =
  /^(exceeded retry limit|unexpected status \d|stream disconnected|you.ve hit your usage limit).*\s*$(?![^])/im;

const count = z.number().nonnegative().catch(0);
/** Not yet a stable part of the protocol. */
const Usage = z.object({
  inputTokens: count,
  outputTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
});
const Reply = z.object({ stopReason: z.string(), usage: Usage.nullish().catch(undefined) });

/** Takes a program through one prompt of the Agent Client Protocol. It brings its own file and terminal tools. */
export async function speakAcp(exchange: Exchange): Promise<Ending> {
  const { program } = exchange;
  const dialogue = new Dialogue(exchange);
  const ending = await Promise.race([
    dialogue.hold().catch(faultOfError),
    program.ended.then(() => sleep(LAST_MESSAGE_MS)),
  ]);
  program.stdin.end();
  const goodbye = setTimeout(program.stop, GOODBYE_MS);
  const result = await program.ended.finally(() => clearTimeout(goodbye));
  dialogue.close();
  return ending ?? faultOfExit(result);
}

class Dialogue {
  readonly #exchange: Exchange;
  readonly #activity: Activity;
  readonly #connection: acp.ClientConnection;
  /** Unset while what arrives is only the replay of an earlier conversation. */
  #session: Session | undefined;
  #updates = 0;

  constructor(exchange: Exchange) {
    const { program, conversation, recorder } = exchange;
    this.#exchange = exchange;
    this.#activity = new Activity(recorder);
    this.#connection = acp
      .client({ name: "greenbranch" })
      .onNotification("session/update", ({ params }) => this.#hear(params))
      .onRequest("session/request_permission", ({ params }) => {
        this.#activity.takeCall(params.toolCall);
        return decidePermission(params, conversation.edits);
      })
      .connect(acp.ndJsonStream(Writable.toWeb(program.stdin), Readable.toWeb(program.stdout)));
  }

  async hold(): Promise<Ending> {
    const { context, conversation, agent, recorder, prompt } = this.#exchange;
    const peer = this.#connection.agent;
    const { agentCapabilities = {} } = await peer.request("initialize", {
      protocolVersion: acp.PROTOCOL_VERSION,
    });
    await this.#authenticate();
    const resumed = await this.#resume(agentCapabilities);
    const session = resumed ?? {
      id: (await peer.request("session/new", this.#setting())).sessionId,
      command: agent.command,
      costUsd: 0,
    };
    this.#session = session;
    recorder.enqueue(() => context.record(sessionFact(conversation)(session)));

    const text = prompt(resumed !== undefined);
    const reply = await peer.request("session/prompt", {
      sessionId: session.id,
      prompt: [{ type: "text", text }],
    });
    // Notifications that came before the reply may still be on their way to their handler.
    await sleep(0);
    return endingOf(reply, recorder.lastWords);
  }

  close(): void {
    this.#connection.close();
    this.#activity.close();
  }

  /** A login comes before a key, as it is most often the one already paid for. */
  async #authenticate(): Promise<void> {
    const {
      agent: { preset },
      conversation: { env },
    } = this.#exchange;
    const methodId = preset && !hasLogin(preset, env) && keyOf(preset, env) && PRESETS[preset].keyMethod;
    if (methodId) await this.#connection.agent.request("authenticate", { methodId });
  }

  /** Undefined if the agent cannot, as on another machine. Every prompt is complete, so a new session will do. */
  async #resume({ loadSession, sessionCapabilities }: acp.AgentCapabilities): Promise<Session | undefined> {
    const { context, conversation, agent } = this.#exchange;
    const session = earlierSession(context, conversation, agent.command);
    if (!session || !(loadSession || sessionCapabilities?.resume)) return undefined;
    const request = { sessionId: session.id, ...this.#setting() };
    try {
      await this.#connection.agent.request(
        sessionCapabilities?.resume ? "session/resume" : "session/load",
        request,
      );
    } catch (error) {
      if (error instanceof acp.RequestError) return undefined;
      throw error;
    }
    for (let heard = -1; heard !== this.#updates; await sleep(REPLAY_QUIET_MS)) heard = this.#updates;
    // The protocol's total is for the whole session, but Claude Code counts from the start of its process.
    return agent.preset === "claude" ? { ...session, costUsd: 0 } : session;
  }

  #setting(): acp.NewSessionRequest {
    const { program, meter } = this.#exchange;
    const cap = meter.capUsd !== undefined && {
      _meta: { claudeCode: { options: { maxBudgetUsd: meter.capUsd } } },
    };
    return { cwd: program.directory, mcpServers: [], ...cap };
  }

  #hear({ sessionId, update }: acp.SessionNotification): void {
    this.#updates++;
    const session = this.#session;
    if (session?.id !== sessionId) return;
    // An agent that does not know its model's price reports a cost of zero, which is no report.
    if (update.sessionUpdate !== "usage_update") this.#activity.take(update);
    else if (update.cost?.currency === "USD" && update.cost.amount > 0)
      this.#charge(session, update.cost.amount);
  }

  #charge(session: Session, totalUsd: number): void {
    const { conversation, program, recorder, meter } = this.#exchange;
    // A total that has fallen was counted afresh.
    const usd = totalUsd < session.costUsd ? totalUsd : totalUsd - session.costUsd;
    const updated = { ...session, costUsd: totalUsd };
    this.#session = updated;
    recorder.enqueue(async () => {
      await meter.charge(usd, sessionFact(conversation)(updated));
      if (meter.halt) program.stop();
    });
  }
}

function endingOf(reply: unknown, lastWords: string): Ending {
  const parsed = Reply.safeParse(reply);
  if (!parsed.success) return { outcome: "crashed", detail: "its reply had no stop reason" };
  const { stopReason, usage } = parsed.data;
  const tokens = usage && {
    inputTokens: usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens,
    cachedTokens: usage.cachedReadTokens,
    outputTokens: usage.outputTokens,
  };
  const failure = CODEX_FAILURE.exec(lastWords)?.[0];
  if (failure) return faultIn(failure);
  if (usage === null && faultIn(lastWords).outcome === "rate-limit") return faultIn(lastWords);
  if (stopReason === "cancelled") return { outcome: "crashed", detail: "it cancelled its own turn" };
  return {
    outcome: stopReason === "refusal" ? "refusal" : "ok",
    detail: lastWords,
    tokens: tokens ?? undefined,
  };
}

/** Undefined if the connection was lost, when the program's exit tells more. */
function faultOfError(error: unknown): Ending | undefined {
  if (!(error instanceof acp.RequestError)) return undefined;
  const { code, message, data } = error;
  // Gemini CLI gives the HTTP status as the code.
  const detail = [code > 0 && code, message, data !== undefined && JSON.stringify(data)]
    .filter(Boolean)
    .join(" ");
  const fault = faultIn(detail);
  return code === AUTH_REQUIRED && fault.outcome === "crashed" ? { outcome: "rejected", detail } : fault;
}
