import { z } from "zod";
import { isRecord, parseJson } from "../../workspace/json.ts";
import type { Conversation } from "../conversation.ts";
import { abridge } from "../text.ts";
import { parametersOf } from "../tools/tool.ts";

const MAX_SUMMARY_CHARS = 4000;
/** How many opening braces are tried as the start of the answer. */
const MAX_STARTS = 2000;

/** Stands in for the `finish` tool, which a program with tools of its own does not have. */
export async function describeAnswer(conversation: Conversation): Promise<string> {
  const files = conversation.edits
    ? "Change the files in your working directory. They are committed for you, so make no commit or branch."
    : "Only read. Whatever you change in your working directory is thrown away.";
  const ending = (await takesSummary(conversation))
    ? "End with a short summary of what you changed, and name anything left undone."
    : "End your reply with one JSON object that fits this JSON Schema, and write nothing after it.\n\n" +
      JSON.stringify(parametersOf(conversation.output));
  return [
    "# How to answer",
    "Use your own tools wherever another is named above. You have no `finish` tool: your last reply takes its " +
      `place. Nobody can answer a question, so decide for yourself. ${files}`,
    ending,
  ].join("\n\n");
}

/** The answer in an agent's last words and, if it will not do, what to tell the agent. */
export async function readAnswer(
  conversation: Conversation,
  reply: string,
): Promise<{ input: unknown; problem?: string }> {
  const input = lastObjectIn(reply);
  const parsed = input && (await conversation.output.safeParseAsync(input));
  if (parsed?.success) return { input };
  if (await takesSummary(conversation)) {
    return { input: { summary: abridge(reply.trim(), MAX_SUMMARY_CHARS) || "The agent gave no summary." } };
  }
  const problem = parsed
    ? `Your answer does not fit the schema.\n${z.prettifyError(parsed.error)}`
    : "Your reply did not end with a JSON object.";
  return { input, problem };
}

/** The gates judge an editor's work, so where only a summary is asked of it, any last words will do. */
async function takesSummary({ edits, output }: Conversation): Promise<boolean> {
  return edits && (await output.safeParseAsync({ summary: "What was changed." })).success;
}

/** Only the last counts: an earlier one may be a draft, or a quotation from the files under review. */
function lastObjectIn(reply: string): object | undefined {
  const text = reply.slice(0, reply.lastIndexOf("}") + 1);
  const starts = [...text.matchAll(/\{\s*["}]/g)].slice(-MAX_STARTS);
  for (const { index } of starts) {
    // Only the brace that the last one closes starts valid JSON.
    const found = parseJson(text.slice(index));
    if (isRecord(found)) return found;
  }
  return undefined;
}
