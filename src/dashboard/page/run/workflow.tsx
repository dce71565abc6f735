import { useState } from "preact/hooks";
import type { RunDetail } from "../../../client/run-detail.ts";
import { Card, Empty } from "../parts/basics.tsx";
import { type GraphEdge, type GraphNode, GraphView } from "../parts/graph.tsx";
import { everyRoute, type Graph, routesInPlay, SKIPPED, wasTaken } from "./routes.ts";

export function WorkflowGraph(run: RunDetail) {
  if (run.graph) return <Drawing {...run} graph={run.graph} />;
  return (
    <Card title="Workflow">
      <Empty title="No graph to draw">
        “{run.result.workflow}” has changed since this run began, or is not loaded here.
      </Empty>
    </Card>
  );
}

function Drawing({ graph, timeline, step: at, result: { status, workflow } }: RunDetail & { graph: Graph }) {
  const [whole, setWhole] = useState(false);
  const visits = timeline.filter(({ isBranch }) => !isBranch);
  const visited = new Map(visits.map(({ step, number }) => [step, number]));
  const [all, inPlay] = [everyRoute(graph), routesInPlay(graph, visits)];
  const routes = whole ? all : inPlay;

  const nodes = [...new Set([graph.start, ...routes.map(({ to }) => to)])].map((name): GraphNode => {
    const times = visited.get(name) ?? 0;
    const current = name === at && status !== "passed";
    const past = times === 0 ? "not visited" : times === 1 ? "1 visit" : `${times} visits`;
    const tone = current ? status : times > 0 ? "passed" : "unvisited";
    return {
      id: name,
      title: name,
      caption: current ? status : past,
      tone,
      current,
      width: 52 + 7.5 * Math.max(6, name.length),
    };
  });
  const edges = routes.map((route): GraphEdge => {
    const { from, to, outcomes } = route;
    const choices = Object.keys(graph.steps[from]?.next ?? {}).filter((outcome) => outcome !== SKIPPED);
    const taken = wasTaken(route, visits);
    const isOnlyWay = choices.length === 1 && !outcomes.includes(SKIPPED);
    return {
      from,
      to,
      taken,
      label: isOnlyWay ? undefined : outcomes.join(", "),
      main: outcomes[0] === choices[0],
    };
  });
  const aside = (
    <>
      {all.length > inPlay.length && (
        <button class="plain" onClick={() => setWhole(!whole)}>
          {whole ? "Show fewer routes" : "Show every route"}
        </button>
      )}
      <code>{workflow}</code>
    </>
  );
  return (
    <Card title="Workflow" aside={aside}>
      <GraphView name="Steps" nodes={nodes} edges={edges} />
    </Card>
  );
}
