import { type Draft, quoted, type Reading, refusal, shortTitle } from "./draft.ts";
import { taskKey } from "./ids.ts";
import { MAX_DEPENDENCIES, MAX_ID_LENGTH, MAX_TASKS } from "./limits.ts";
import { findCycle } from "./order.ts";
import { ReferenceResolver } from "./references.ts";
import type { Plan, Task } from "./task.ts";
import { unreadLabels } from "./unread-labels.ts";

/** The checks that every format shares. */
export function validatedPlan(source: string, { drafts, warnings, part }: Reading): Plan {
  checkCount(source, drafts);
  checkIds(drafts);
  const dependencies = resolveDependencies(drafts);
  const linked = drafts.map((draft) => ({
    ...draft,
    dependsOn: [...(dependencies.get(draft.id) ?? [])],
  }));
  checkAcyclic(linked);
  return {
    source: part === undefined ? source : `${source}#${part}`,
    tasks: linked.map(toTask),
    warnings: [...warnings, ...unreadLabels(drafts)],
  };
}

function checkCount(source: string, drafts: readonly Draft[]): void {
  if (drafts.length === 0) {
    throw refusal(
      { file: source, line: 1 },
      'no tasks found. Start each with a heading such as "## Task-1: Add a login page", or name another plan with --plan.',
    );
  }
  const excess = drafts[MAX_TASKS];
  if (excess) throw refusal(excess.at, `a plan holds at most ${MAX_TASKS} tasks. Split it.`);
}

function checkIds(drafts: readonly Draft[]): void {
  const seen = new Map<string, Draft>();
  for (const draft of drafts) {
    const { id, at, title, description } = draft;
    if (!/[\p{L}\p{N}]/u.test(id) || /\p{Cc}/u.test(id) || id.length > MAX_ID_LENGTH) {
      throw refusal(
        at,
        `${quoted(id)} cannot be an id. Use up to ${MAX_ID_LENGTH} characters on one line, such as Task-1.`,
      );
    }
    if (title === "" && description === "") {
      throw refusal(at, `${id} says nothing about what to do. Give it a title.`);
    }
    const key = taskKey(id);
    const first = seen.get(key);
    if (first) {
      throw refusal(
        at,
        `duplicate id ${id}: ${first.id} is already at ${first.at.file}:${first.at.line}. Give each task an id of its own.`,
      );
    }
    seen.set(key, draft);
  }
}

function resolveDependencies(drafts: readonly Draft[]): Map<string, Set<string>> {
  const ids = drafts.map((draft) => draft.id);
  const resolver = new ReferenceResolver(ids);
  const dependencies = new Map(drafts.map((draft) => [draft.id, new Set(draft.follows)]));
  let count = 0;
  for (const { id, references } of drafts) {
    for (const reference of references) {
      for (const other of resolver.resolve(reference)) {
        if (reference.reversed) dependencies.get(other)?.add(id);
        else dependencies.get(id)?.add(other);
        if (++count > MAX_DEPENDENCIES) {
          throw refusal(reference.at, `a plan holds at most ${MAX_DEPENDENCIES} dependencies. Split it.`);
        }
      }
    }
  }
  return dependencies;
}

type Linked = Draft & Pick<Task, "dependsOn">;

function checkAcyclic(tasks: readonly Linked[]): void {
  const cycle = findCycle(tasks) ?? [];
  const [first] = cycle;
  if (!first) return;
  const ids = cycle.map((task) => task.id);
  const shown = ids.length > 12 ? [...ids.slice(0, 10), "…", ...ids.slice(-1)] : ids;
  const fix = cycle.some((task) => task.follows?.length)
    ? "Tasks in this format follow those above them, so move the prerequisite up."
    : "Remove one of these dependencies.";
  throw refusal(first.at, `dependency cycle: ${[...shown, first.id].join(" -> ")}. ${fix}`);
}

function toTask(draft: Linked): Task {
  const { id, description, dependsOn, acceptanceCriteria, stakeholders } = draft;
  const title = draft.title.replace(/[\s\p{Cc}]+/gu, " ").trim() || shortTitle(description);
  const status = draft.status ?? "todo";
  return { id, title, description, status, dependsOn, acceptanceCriteria, stakeholders };
}
