import { SetupError } from "../core/errors.ts";
import { quoted, shortTitle } from "./draft.ts";
import { hashedId } from "./ids.ts";
import { IdLookup } from "./lookup.ts";
import type { Plan, Task } from "./task.ts";

/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/gu;
const MIN_UNSPACED_SENTENCE = 6;
/** "Tsak 105", "Story A". */
const WORD_AND_NUMBER = /^\p{L}{1,12}(?:[\s#-]*\d\S*|\s+\p{L})$/u;
/** A heading pasted from a plan, which as a sentence would run without its description. */
const STARTS_WITH_ID = /^(?:task[-_ #]*\d|T\d{3}\b)/i;
/** A word in a list of ids, such as "BUG-1, BUG-2 and 3". */
const ID_WORD = /^(?:\P{L}*|tasks?|and|[#\p{L}_-]*\d[\d.]*[a-z]?[,:]?)$/iu;

/** The task that a command line names: by its id, or in a sentence. */
export function selectTask(plan: Plan | undefined, text: string): Task {
  const wanted = text.trim();
  const tasks = plan?.tasks ?? [];
  const lookup = new IdLookup(tasks.map((task) => task.id));
  const id = plan?.source === wanted && isIssueUrl(wanted) ? tasks[0]?.id : lookup.find(wanted);
  const task = tasks.find((candidate) => candidate.id === id);
  if (task) return task;
  if (looksLikeSentence(wanted)) return sentenceTask(wanted);
  throw new SetupError(
    plan
      ? `There is no task ${quoted(wanted)} in ${plan.source}. ${lookup.suggestion(wanted)} Name one of the plan's tasks, or describe a new one in a sentence.`
      : `There is no plan to find the task ${quoted(wanted)} in. Write a PLAN.md, name a plan with --plan, or describe the task in a sentence.`,
  );
}

/** False for anything that might be a mistyped id, because a sentence starts spending at once. */
export function looksLikeSentence(text: string): boolean {
  const trimmed = text.trim();
  if (WORD_AND_NUMBER.test(trimmed) || STARTS_WITH_ID.test(trimmed)) return false;
  if ((trimmed.match(UNSPACED)?.length ?? 0) >= MIN_UNSPACED_SENTENCE) return true;
  const words = trimmed.split(/\s+/);
  return words.length > 1 && !words.every((word) => ID_WORD.test(word));
}

export function isIssueUrl(text: string): boolean {
  return /^https?:\/\/[\w.:-]+\/[\w.-]+\/[\w.-]+\/issues\/\d+\/?(?:[?#]\S*)?$/.test(text.trim());
}

function sentenceTask(sentence: string): Task {
  return {
    id: hashedId(sentence, 6),
    title: shortTitle(sentence).replace(/\.$/, ""),
    description: sentence,
    status: "todo",
    dependsOn: [],
    acceptanceCriteria: [],
    stakeholders: [],
  };
}
