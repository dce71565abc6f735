import type { RunDetail } from "../../../client/run-detail.ts";
import type { TimelineVisit } from "../../../client/timeline.ts";

export type Graph = NonNullable<RunDetail["graph"]>;

/** All the outcomes that lead from one step to another. */
export interface Route {
  readonly from: string;
  readonly to: string;
  readonly outcomes: readonly string[];
}

/** How a graph labels the way that a run goes when a step's `when` is false. */
export const SKIPPED = "(skipped)";

export function everyRoute(graph: Graph): Route[] {
  return routesFromStart(graph, (_, to) => to);
}

/** The routes that the run has taken, and one to each other step. Optional steps that it has not entered are left out. */
export function routesInPlay(graph: Graph, visits: readonly TimelineVisit[]): Route[] {
  const visited = new Set<string | null>(visits.map(({ step }) => step));
  const past = (name: string | null): string | null =>
    name !== null && isOptional(graph, name) && !visited.has(name) ? past(skipOf(graph, name) ?? null) : name;
  const routes = routesFromStart(graph, (outcome, to) =>
    outcome === SKIPPED && !visited.has(to) ? null : past(to),
  );
  const isFirstWayIn = (route: Route) => routes.find(({ to }) => to === route.to) === route;
  return routes.filter((route) => isFirstWayIn(route) || wasTaken(route, visits));
}

export function wasTaken({ from, to, outcomes }: Route, visits: readonly TimelineVisit[]): boolean {
  return visits.some(
    ({ step, outcome = "" }) =>
      (step === from && outcomes.includes(outcome)) || (step === to && outcomes.includes(SKIPPED)),
  );
}

function skipOf(graph: Graph, name: string): string | null | undefined {
  return graph.steps[name]?.next[SKIPPED];
}

/** Skipping such a step leads on to where running it would. Any other `when` is a detour before the step. */
function isOptional(graph: Graph, name: string): boolean {
  const { [SKIPPED]: otherwise, ...next } = graph.steps[name]?.next ?? {};
  const onward = new Set([otherwise]);
  for (const step of onward) if (step) onward.add(skipOf(graph, step));
  return Object.values(next).some((to) => onward.has(to));
}

function routesFromStart(graph: Graph, lead: (outcome: string, to: string | null) => string | null): Route[] {
  const routes: Route[] = [];
  const reached = new Set([graph.start]);
  for (const from of reached) {
    const ways = Object.entries(graph.steps[from]?.next ?? {}).map(([outcome, to]) => ({
      outcome,
      to: lead(outcome, to),
    }));
    for (const to of new Set(ways.flatMap((way) => way.to ?? []))) {
      routes.push({ from, to, outcomes: ways.filter((way) => way.to === to).map(({ outcome }) => outcome) });
      reached.add(to);
    }
  }
  return routes;
}
