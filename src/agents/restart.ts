import type { StepContext } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { blockAlone, type Halt } from "../core/results.ts";
import type { Conversation } from "./conversation.ts";
import { describeResult, Replied, Restarted, Snapshot } from "./facts.ts";
import { abridge } from "./text.ts";
import { dataOf, resultsOf, since, turnsOf } from "./transcript.ts";

const SECTION_CHARS = 2000;

/** Replaces a conversation that no longer fits. The summary comes from the journal: asking a model would overflow again. */
export async function restart(
  context: StepContext,
  conversation: Conversation,
  why: string,
): Promise<Halt | undefined> {
  if (dataOf(since(context.facts, Restarted), Replied).length === 0) {
    return blockAlone(
      "provider",
      `${why}, and the request is only the opening prompt. Name a model with a larger context and continue with --retry.`,
    );
  }
  const { workspace, start } = conversation;
  const snapshot = dataOf(context.facts, Snapshot).at(-1);
  if (snapshot) await workspace.obtain(snapshot.commit);
  const changes = snapshot ? await workspace.repository.changes(start, snapshot.commit) : [];
  const changed = workspace.redact(changes.map(({ status, path }) => `${status} ${path}`).join("\n"));
  await context.record(Restarted({ summary: summarise(context.facts, changed) }));
  return undefined;
}

function summarise(facts: readonly Fact[], changed: string): string {
  const results = resultsOf(turnsOf(facts));
  const notes = dataOf(facts, Replied).flatMap(({ parts }) =>
    parts.flatMap((part) => (part.type === "text" ? [part.text] : [])),
  );
  const sections = {
    "Files changed so far": changed,
    "Your calls so far": results.map(describeResult).join("\n"),
    "Your notes": notes.join("\n"),
    "The last command's result": results.findLast((result) => result.tool === "run_command")?.output ?? "",
  };
  return [
    "# Work so far",
    "You have already worked on this, but the conversation outgrew your context and was replaced by this summary. " +
      "The files are as you left them. Go on from there. Read again only what you need, in small ranges, " +
      "and read a file before you edit it.",
    ...Object.entries(sections)
      .filter(([, body]) => body !== "")
      .map(([heading, body]) => `## ${heading}\n${abridge(body, SECTION_CHARS)}`),
  ].join("\n\n");
}
