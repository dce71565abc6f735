import type { RunView } from "./context.ts";
import { checkGraph, type Graph, type GraphStep } from "./graph.ts";
import { shortHash } from "./hash.ts";
import type { Halt } from "./results.ts";
import type { AnyStep, NeedsOf, OutcomeOf, OutputsOf, Step } from "./step.ts";

/** The target that ends a run as passed. */
export const done = { kind: "done" } as const;

type Computed<Run, Value> = Value | ((run: Run) => Value);
export type Target<Run = never, Name = string> = Name | typeof done | Computed<Run, Halt>;

interface Route<Run, Name, Outcome extends string, Requires> {
  /** Steps that every path must have completed before this one. */
  readonly requires?: readonly Requires[];
  /** The most visits. Every loop needs a step that has one. */
  readonly limit?: Computed<Run, number>;
  readonly atLimit?: Computed<Run, Halt>;
  readonly next: Readonly<Record<Outcome, Target<Run, Name>>>;
}

export interface Node extends Route<never, string, string, string> {
  readonly step: AnyStep;
}

export interface Workflow<Input = unknown> {
  readonly name: string;
  readonly input: { parse(value: unknown): Input };
  readonly nodes: ReadonlyMap<string, Node>;
  readonly graph: Graph;
  /** A digest of the graph and the version. A run only ever meets the shape that it started under. */
  readonly shape: string;
}

interface Definition<Input, Steps> {
  /** A zod schema, or anything else with `parse`. */
  readonly input: { parse(value: unknown): Input };
  readonly steps: Steps;
  readonly start: NoInfer<keyof Steps & string>;
  /** Raise it when the graph stays the same but old runs' outputs or facts would be misread. */
  readonly version?: number;
}

type Available<Steps, Requires extends keyof Steps> = Pick<OutputsOf<Steps>, Requires> &
  Partial<OutputsOf<Steps>>;

type NeedsMet<Steps, Name extends keyof Steps, Requires extends keyof Steps> =
  Available<Steps, Requires> extends NeedsOf<Steps[Name]>
    ? unknown
    : { requires: "must list each step whose output this step needs" };

/** Routing the last step checks the graph and gives the workflow. */
export interface Router<Input, Steps, Unrouted extends keyof Steps> {
  at<Name extends Unrouted, Requires extends keyof Steps = never>(
    name: Name,
    route: Route<
      RunView<Input, Available<Steps, NoInfer<Requires>>>,
      keyof Steps,
      OutcomeOf<Steps[Name]>,
      Requires
    > &
      NeedsMet<Steps, Name, NoInfer<Requires>>,
  ): [Exclude<Unrouted, Name>] extends [never]
    ? Workflow<Input>
    : Router<Input, Steps, Exclude<Unrouted, Name>>;
}

export function workflow<Input, Steps extends Record<string, Step<NoInfer<Input>, never>>>(
  name: string,
  definition: Definition<Input, Steps>,
): Router<Input, Steps, keyof Steps>;
export function workflow(name: string, definition: Definition<unknown, Record<string, AnyStep>>): unknown {
  const router = (routes: Readonly<Record<string, Omit<Node, "step">>>): unknown => {
    const nodes = new Map<string, Node>();
    const unrouted: string[] = [];
    for (const [stepName, step] of Object.entries(definition.steps)) {
      const route = routes[stepName];
      if (route) nodes.set(stepName, { ...route, step });
      else unrouted.push(stepName);
    }
    if (unrouted.length === 0) return assemble(name, definition, nodes);
    return {
      name,
      unrouted,
      at: (stepName: string, route: Omit<Node, "step">) => router({ ...routes, [stepName]: route }),
    };
  };
  return router({});
}

export function assemble(
  name: string,
  { input, start, version }: Omit<Definition<unknown, Record<string, AnyStep>>, "steps">,
  nodes: ReadonlyMap<string, Node>,
): Workflow {
  const graph = { start, steps: Object.fromEntries([...nodes].map(([key, node]) => [key, outline(node)])) };
  checkGraph(name, graph);
  return { name, input, nodes, graph, shape: shortHash([graph, version ?? 1], 12) };
}

function outline({ step, requires = [], limit, next }: Node): GraphStep {
  const targets = Object.entries(next).map(([outcome, to]) => [outcome, typeof to === "string" ? to : null]);
  return {
    queue: step.queue,
    requires,
    limited: limit !== undefined,
    branches: Object.keys(step.branches ?? {}),
    next: Object.fromEntries(targets),
  };
}
