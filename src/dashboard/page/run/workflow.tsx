import type { RunDetail } from "../../../client/run-detail.ts";
import { Card, Empty } from "../parts/basics.tsx";
import { type GraphEdge, type GraphNode, GraphView } from "../parts/graph.tsx";

export function WorkflowGraph({ graph, timeline, step: at, result: { status, workflow } }: RunDetail) {
  if (!graph) {
    return (
      <Card title="Workflow">
        <Empty title="No graph to draw">
          “{workflow}” has changed since this run began, or is not loaded here.
        </Empty>
      </Card>
    );
  }
  const visits = timeline.filter(({ isBranch }) => !isBranch);
  const steps = Object.entries(graph.steps);

  const nodes = steps.map(([name, { queue, branches }]): GraphNode => {
    const times = visits.findLast(({ step }) => step === name)?.number ?? 0;
    const current = name === at && status !== "passed";
    const visited =
      times > 1 ? `${times} visits` : branches.length > 0 ? `${branches.length} branches` : queue;
    const tone = current ? status : times > 0 ? "passed" : "unvisited";
    return { id: name, title: name, caption: current ? status : visited, tone, current };
  });
  const edges = steps.flatMap(([from, { next }]) =>
    [...new Set(Object.values(next))]
      .filter((to) => to !== null)
      .map((to): GraphEdge => {
        const outcomes = Object.keys(next).filter((outcome) => next[outcome] === to);
        const taken = visits.some(({ step, outcome = "" }) => step === from && outcomes.includes(outcome));
        return { from, to, taken, label: Object.keys(next).length > 1 ? outcomes.join(", ") : undefined };
      }),
  );
  return (
    <Card title="Workflow" aside={workflow}>
      <GraphView name="Steps" nodes={nodes} edges={edges} nodeWidth={98} />
    </Card>
  );
}
