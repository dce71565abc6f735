import { SetupError } from "./errors.ts";
import type { Queue } from "./step.ts";

/** A workflow without its code: what can be checked at load, drawn, and compared between versions. */
export interface Graph {
  readonly start: string;
  readonly steps: Readonly<Record<string, GraphStep>>;
}

/** Among a step's outcomes, the way round it when its `when` does not hold. */
export const SKIPPED = "(skipped)";

export interface GraphStep {
  readonly queue: Queue;
  readonly requires: readonly string[];
  readonly limited: boolean;
  readonly branches: readonly string[];
  /** From each outcome to a step's name, or to null where the run ends. */
  readonly next: Readonly<Record<string, string | null>>;
}

export function checkGraph(name: string, graph: Graph): void {
  const problems = unknownNames(graph);
  if (problems.length === 0) {
    if (graph.steps[graph.start]?.next[SKIPPED] !== undefined) problems.push("its first step has a `when`");
    problems.push(...unreachableSteps(graph), ...unmetRequirements(graph), ...unlimitedLoops(graph));
  }
  if (problems.length > 0) throw new SetupError(`Workflow "${name}" is not valid: ${problems.join("; ")}.`);
}

function unknownNames(graph: Graph): string[] {
  const named = Object.keys(graph.steps).flatMap((name) => [
    ...successors(graph, name),
    ...(graph.steps[name]?.requires ?? []),
  ]);
  return [...new Set([graph.start, ...named])]
    .filter((name) => !Object.hasOwn(graph.steps, name))
    .map((name) => `there is no step "${name}"`);
}

function unreachableSteps(graph: Graph): string[] {
  const reached = reach(graph, [graph.start]);
  return Object.keys(graph.steps)
    .filter((name) => !reached.has(name))
    .map((name) => `nothing leads to "${name}"`);
}

function unmetRequirements(graph: Graph): string[] {
  return Object.entries(graph.steps).flatMap(([name, { requires }]) =>
    requires
      .filter((required) => reach(graph, [graph.start], (step) => step !== required).has(name))
      .map((required) => `"${name}" requires "${required}" but can be reached without it`),
  );
}

function unlimitedLoops(graph: Graph): string[] {
  const unlimited = (name: string) => !graph.steps[name]?.limited;
  const looping = Object.keys(graph.steps).filter((name) =>
    reach(graph, successors(graph, name, unlimited(name)), unlimited).has(name),
  );
  return looping.length > 0 ? [`the loop through "${looping.join('", "')}" has no limit`] : [];
}

/** The steps that can be entered from `starts`, running only those that `passable` accepts. */
function reach(
  graph: Graph,
  starts: string[],
  passable: (name: string) => boolean = () => true,
): Set<string> {
  const reached = new Set(starts);
  for (const name of reached) {
    for (const next of successors(graph, name, passable(name))) reached.add(next);
  }
  return reached;
}

/** A step that is not run leads on only by being skipped. */
function successors(graph: Graph, name: string, isRun = true): string[] {
  const next = graph.steps[name]?.next ?? {};
  return (isRun ? Object.values(next) : [next[SKIPPED]]).filter((target) => typeof target === "string");
}
