import { SetupError } from "../core/errors.ts";
import { quoted, shortTitle } from "./draft.ts";
import { sentenceId } from "./ids.ts";
import { IdLookup } from "./lookup.ts";
import type { Plan, Task } from "./task.ts";

/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/gu;
/** One id with a space in it, or several ids, as in "task 105" or "T1, T2". */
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
  const words = text.trim().split(/\s+/);
  const [first = "", ...rest] = words;
  if (/^\p{L}+$/u.test(first) && rest.length === 1 && /^#?\d|^\p{L}$/u.test(rest.join(""))) {
    return false;
  }
  if ((text.match(UNSPACED)?.length ?? 0) >= 6) return !/^\S*\d$/.test(text.trim());
  return words.length > 1 && !words.every((word) => ID_WORD.test(word));
}

export function isIssueUrl(text: string): boolean {
  return /^https?:\/\/[\w.:-]+\/[\w.-]+\/[\w.-]+\/issues\/\d+\/?(?:[?#]\S*)?$/.test(text.trim());
}

function sentenceTask(sentence: string): Task {
  return {
    id: sentenceId(sentence),
    title: shortTitle(sentence).replace(/\.$/, ""),
    description: sentence,
    status: "todo",
    dependsOn: [],
    acceptanceCriteria: [],
    stakeholders: [],
  };
}
