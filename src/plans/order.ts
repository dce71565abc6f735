import type { Task } from "./task.ts";

type Linked = Pick<Task, "id" | "dependsOn">;

/**
 * Keeps the given order, except that a task's prerequisites move up to just before it.
 * Prerequisites that are not among `tasks` are passed over.
 */
export function inDependencyOrder<T extends Linked>(tasks: readonly T[]): T[] {
  return walk(tasks).ordered;
}

/** Tasks that each depend on the next, the last on the first. */
export function findCycle<T extends Linked>(tasks: readonly T[]): T[] | undefined {
  return walk(tasks).cycle;
}

/** Depth first on a stack of its own, because a chain can be longer than the call stack. */
function walk<T extends Linked>(tasks: readonly T[]): { ordered: T[]; cycle: T[] | undefined } {
  const byId = new Map(tasks.map((task, position) => [task.id, { task, position }]));
  const entered = new Set<T>();
  const ordered = new Set<T>();
  const path: { task: T; waiting: T[] }[] = [];
  let cycle: T[] | undefined;

  function enter(task: T): void {
    if (ordered.has(task)) return;
    if (entered.has(task)) {
      cycle ??= path.slice(path.findIndex((step) => step.task === task)).map((step) => step.task);
      return;
    }
    entered.add(task);
    const prerequisites = task.dependsOn.flatMap((id) => byId.get(id) ?? []);
    prerequisites.sort((a, b) => b.position - a.position);
    path.push({ task, waiting: prerequisites.map((entry) => entry.task) });
  }

  for (const task of tasks) {
    enter(task);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const next = step.waiting.pop();
      if (next) enter(next);
      else {
        ordered.add(step.task);
        path.pop();
      }
    }
  }
  return { ordered: [...ordered], cycle };
}
