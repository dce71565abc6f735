import { isExternal } from "../config/external.ts";
import type { ModelAgent } from "../config/settings.ts";
import type { StepContext } from "../core/context.ts";
import type { Halt, Wait } from "../core/results.ts";
import { askModel } from "./ask.ts";
import type { Conversation, Finished } from "./conversation.ts";
import { takeTurn } from "./external/turn.ts";
import { Prompted, Retried } from "./facts.ts";
import { runPendingCalls } from "./pending-calls.ts";
import { checkAnswers, checkProgress } from "./progress.ts";
import { checkAgents } from "./readiness.ts";
import { Toolbox } from "./tools/toolbox.ts";
import { pendingCalls, turnsOf } from "./transcript.ts";
import { WorkingCopy } from "./working-copy.ts";

/**
 * Runs an agent until it hands in its answer. The journal is the loop's only state: each round reads the facts of
 * this visit, does the next thing and records it, so a new attempt goes on exactly where the last one stopped.
 */
export async function converse<Output>(
  context: StepContext,
  conversation: Conversation<Output>,
): Promise<Finished<Output> | Wait | Halt> {
  const { agent } = conversation;
  checkAgents({ [conversation.role]: agent }, conversation.env);
  const files = new WorkingCopy(context, conversation);
  const advance = isExternal(agent)
    ? async () =>
        checkAnswers(context.facts, conversation.role) ?? takeTurn(context, conversation, agent, files)
    : modelRounds(context, conversation, agent, files);
  try {
    let ended: Wait | Halt | undefined = await open(context, conversation, files);
    while (!ended) {
      context.signal.throwIfAborted();
      const answer = acceptedAnswer(context);
      if (answer) {
        return {
          kind: "finished",
          output: await conversation.output.parseAsync(answer),
          tree: await files.tree(),
        };
      }
      ended = await advance();
    }
    return ended.kind === "halt" && files.isUnsaved ? withLossNoted(ended) : ended;
  } finally {
    await files.release();
  }
}

function modelRounds(
  context: StepContext,
  conversation: Conversation,
  agent: ModelAgent,
  files: WorkingCopy,
) {
  const toolbox = new Toolbox(conversation, () => files.checkout(), context.signal);
  return async (): Promise<Wait | Halt | undefined> => {
    if (pendingCalls(context.facts).length === 0) {
      return (
        checkProgress(context.facts, conversation.role) ??
        askModel(context, conversation, agent, toolbox.declarations)
      );
    }
    await runPendingCalls(context, toolbox, files);
    return undefined;
  };
}

async function open(
  context: StepContext,
  conversation: Conversation,
  files: WorkingCopy,
): Promise<Halt | undefined> {
  const { retries } = context;
  if (retries !== (context.recorded(Retried).at(-1)?.retries ?? 0))
    await context.record(Retried({ retries }));
  if (context.recorded(Prompted).length > 0) return undefined;

  const { workspace, prepare, prompt } = conversation;
  const halt = prepare && (await prepare(await files.checkout()));
  if (halt) return halt;
  const { system, user } = await prompt();
  const prompted = Prompted({ system: workspace.redact(system), user: workspace.redact(user) });
  await context.record(...(await files.save()), prompted);
  return undefined;
}

function withLossNoted(halt: Halt): Halt {
  const message = `${halt.reason.message} The agent's latest edits were too large to save, and are not on the branch.`;
  return { ...halt, reason: { ...halt.reason, message } };
}

function acceptedAnswer(context: StepContext): unknown {
  const { calls = [], results = [] } = turnsOf(context.facts).at(-1) ?? {};
  return calls[results.findLastIndex(({ tool, failed }) => tool === "finish" && !failed)]?.input;
}
