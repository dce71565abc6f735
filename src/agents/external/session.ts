import type { StepContext } from "../../core/context.ts";
import { defineFact, type FactType } from "../../core/facts.ts";
import { shortHash } from "../../core/hash.ts";
import type { Conversation } from "../conversation.ts";

/** A conversation that an ACP agent keeps in its home folder. */
export interface Session {
  readonly id: string;
  /** Another program could not load it. */
  readonly command: string;
  /** The running total that the agent last reported. */
  readonly costUsd: number;
}

export function sessionFact({ role, edits }: Conversation): FactType<Session> {
  return defineFact(`agent.session.${edits ? "editing" : "reading"}.${role}`);
}

/** An editor's repairs continue one conversation. Any other step starts its own, so that a review has fresh eyes. */
export function earlierSession(
  context: StepContext,
  conversation: Conversation,
  command: string,
): Session | undefined {
  const fact = sessionFact(conversation);
  const session = conversation.edits ? context.latest(fact) : context.recorded(fact).at(-1);
  return session?.command === command ? session : undefined;
}

/** The name of the home folder, which is shared exactly as far as the conversation is. */
export function homeName(
  { runId, visitId }: StepContext,
  { role, edits }: Conversation,
  command: string,
): string {
  return shortHash([runId, role, command, edits || visitId]);
}
