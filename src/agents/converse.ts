import { isExternal } from "../config/external.ts";
import type { ModelAgent } from "../config/settings.ts";
import type { StepContext } from "../core/context.ts";
import type { Halt, Wait } from "../core/results.ts";
import { askModel } from "./ask.ts";
import type { Conversation, Finished } from "./conversation.ts";
import { takeTurn } from "./external/turn.ts";
import { Prompted, Retried, type ToolResult, ToolsRan } from "./facts.ts";
import { checkAnswers, checkProgress, loopWarning } from "./progress.ts";
import { checkAgents } from "./readiness.ts";
import { Toolbox } from "./tools/toolbox.ts";
import { pendingCalls, type Turn, turnsOf } from "./transcript.ts";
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
    return ended;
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

/** The calls of a reply stand or fall together: after a crash they all run again, on the files as they were. */
async function runPendingCalls(context: StepContext, toolbox: Toolbox, files: WorkingCopy): Promise<void> {
  const calls = pendingCalls(context.facts);
  const turns = turnsOf(context.facts);
  if (!files.isLeased) await redoUnsaved(turns, toolbox);
  const results = await toolbox.run(calls, resultsOf(turns));
  const warning = loopWarning(context.facts, calls);
  const { facts = [], excess } =
    toolbox.mayChangeFiles(calls) || turns.at(-1)?.unsaved ? await files.saveWithinLimits() : {};
  const told = results.map((result, index) => {
    if (excess && result.tool === "finish") return { ...result, output: excess, failed: true };
    const notes = index === results.length - 1 ? [warning, excess].filter(Boolean) : [];
    return { ...result, output: [result.output, ...notes].join("\n\n") };
  });
  await context.record(ToolsRan({ results: told, ...(excess && { unsaved: true }) }), ...facts);
}

/** What no snapshot holds went with the last attempt's checkout, though the model takes it for done. */
async function redoUnsaved(turns: readonly Turn[], toolbox: Toolbox): Promise<void> {
  const lastSaved = turns.findLastIndex(({ unsaved }) => !unsaved);
  for (const [index, { calls }] of turns.entries()) {
    if (index > lastSaved) await toolbox.run(calls, resultsOf(turns.slice(0, index)));
  }
}

function resultsOf(turns: readonly Turn[]): ToolResult[] {
  return turns.flatMap(({ results }) => results);
}

function acceptedAnswer(context: StepContext): unknown {
  const { calls = [], results = [] } = turnsOf(context.facts).at(-1) ?? {};
  return calls[results.findLastIndex(({ tool, failed }) => tool === "finish" && !failed)]?.input;
}
