import { Graph, layout } from "@dagrejs/dagre";
import { useMemo } from "preact/hooks";
import { Link } from "../address.tsx";

export interface GraphNode {
  readonly id: string;
  readonly title: string;
  readonly caption: string;
  /** A status, which has a colour. */
  readonly tone: string;
  readonly width: number;
  readonly current?: boolean;
  readonly to?: string;
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  readonly label?: string;
  readonly taken: boolean;
  /** Kept as short and straight as can be. */
  readonly main?: boolean;
}

interface GraphProps {
  readonly name: string;
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
}

interface Point {
  readonly x: number;
  readonly y: number;
}

const NODE_HEIGHT = 46;
const LETTER_WIDTH = 5.6;
/** A graph shrinks to fit down to this scale, and scrolls beyond it. */
const SMALLEST_SCALE = 0.75;

export function GraphView({ name, nodes, edges }: GraphProps) {
  const outline = JSON.stringify([nodes.map(({ id }) => id), edges.map(({ from, to }) => [from, to])]);
  const graph = useMemo(() => arrange(nodes, edges), [outline]);
  const { width = 0, height = 0 } = graph.graph();
  return (
    <div class="graph scrolls">
      <svg
        role="group"
        aria-label={name}
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` }}
      >
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M1 1l6 3-6 3z" />
        </marker>
        {edges.map(({ from, to, label, taken }) => {
          const { points, x, y } = graph.edge(from, to);
          return (
            <g class={taken ? "edge taken" : "edge"}>
              <path d={curveThrough(points)} marker-end="url(#arrow)" />
              {label && (
                <text x={x} y={y}>
                  {label}
                </text>
              )}
            </g>
          );
        })}
        {nodes.map(({ id, title, caption, tone, current, to }) => {
          const { x, y, width: nodeWidth } = graph.node(id);
          return (
            <foreignObject
              x={x - nodeWidth / 2}
              y={y - NODE_HEIGHT / 2}
              width={nodeWidth}
              height={NODE_HEIGHT}
            >
              <div
                class={`node ${tone}`}
                aria-current={current ? "step" : undefined}
                title={`${title}: ${caption}`}
              >
                <b>{to ? <Link to={to}>{title}</Link> : title}</b>
                <small>{caption}</small>
              </div>
            </foreignObject>
          );
        })}
      </svg>
    </div>
  );
}

function arrange(nodes: readonly GraphNode[], edges: readonly GraphEdge[]) {
  const ranksep = edges.some(({ label }) => label) ? 26 : 56;
  const graph = new Graph().setGraph({
    rankdir: "LR",
    ranksep,
    nodesep: 16,
    edgesep: 12,
    marginx: 6,
    marginy: 8,
  });
  for (const { id, width } of nodes) graph.setNode(id, { width, height: NODE_HEIGHT });
  for (const { from, to, label = "", main } of edges) {
    graph.setEdge(from, to, {
      width: label.length * LETTER_WIDTH,
      height: label ? 12 : 0,
      labelpos: "c",
      weight: main ? 8 : 1,
    });
  }
  layout(graph);
  return graph;
}

/** Rounds each corner by bending from the middle of one stretch to the middle of the next. */
function curveThrough(points: readonly Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const between = (a: Point, b: Point) => at({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  return points
    .map((point, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before) return `M${at(point)}`;
      return after ? `L${between(before, point)}Q${at(point)} ${between(point, after)}` : `L${at(point)}`;
    })
    .join("");
}
