import type { StepContext } from "../../core/context.ts";
import { type AgentResponse, type Message, message, replyTo, response, Sent } from "../messages.ts";
import { type Act, Acted, actsOf, type Deed, History, progressOf } from "./progress.ts";
import { type HandoffInput, hasChecks } from "./terms.ts";

export type Context = StepContext<HandoffInput>;

/** Brings the history up to date with people's acts and this deed of the holder's, each with its message. */
export async function recordActs(context: Context, deed?: Deed): Promise<void> {
  const known = context.latest(History);
  const own = deed ? [{ ...deed, agent: progressOf(context).holder, at: Date.now() }] : [];
  const acts = [...actsOf(context), ...own];
  const { terms } = context.input;
  const request = message({
    sender: terms.from,
    recipient: terms.to,
    payload: terms,
    correlationId: context.runId,
  });
  const news = acts.slice(known?.acts.length).map((act) => messageOf(context, request, act));
  if (known && news.length === 0) return;
  const history = History({ acts, signals: context.signals(Acted).length });
  await context.record(history, ...(known ? news : [request, ...news]).map(Sent));
}

function messageOf(context: Context, request: Message, act: Act): Message {
  const { sender, correlationId } = request;
  const answer = answerIn(context, act);
  const said = answer
    ? replyTo({ ...request, recipient: act.agent }, answer)
    : message({
        sender: act.agent,
        recipient: sender,
        type: "status",
        payload: { status: act.kind },
        correlationId,
      });
  return { ...said, time: new Date(act.at).toISOString() };
}

function answerIn(context: Context, act: Act): AgentResponse | undefined {
  const { checks, checkFirst } = context.input.terms;
  const { summary, deliverables, unchecked } = progressOf(context);
  switch (act.kind) {
    case "accepted":
      return undefined;
    case "completed": {
      const data = { summary: act.notes, artifacts: act.artifacts };
      return hasChecks(checks) && unchecked
        ? response("partial", data, { warnings: ["The checks have yet to run."] })
        : response("success", data);
    }
    case "passed":
      return checkFirst ? undefined : response("success", { summary, artifacts: deliverables });
    case "rejected":
      return response("failed", null, { errors: [act.notes] });
    case "returned":
      return response("failed", null, { errors: act.reasons });
  }
}
