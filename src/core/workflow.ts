import type { RunView } from "./context.ts";
import { messageOf, SetupError } from "./errors.ts";
import { checkGraph, type Graph, type GraphStep, SKIPPED } from "./graph.ts";
import { shortHash } from "./hash.ts";
import type { Halt } from "./results.ts";
import type { AnyStep, NeedsOf, OutcomeOf, OutputsOf, Step } from "./step.ts";

/** The target that ends a run as passed. */
export const done = { kind: "done" } as const;

type Computed<Run, Value> = Value | ((run: Run) => Value);
export type Target<Run = never, Name = string> = Name | typeof done | Computed<Run, Halt>;

/** A step with a `when` is entered only if that holds. Otherwise the run goes straight on, and journals no visit. */
type Condition<Run, Name> =
  | { readonly when: (run: Run) => boolean; readonly otherwise: Target<Run, Name> }
  | { readonly when?: undefined; readonly otherwise?: undefined };

type Route<Run, Name, Outcome extends string, Requires> = Condition<Run, Name> & {
  /** Steps that every path must have completed before this one. */
  readonly requires?: readonly Requires[];
  /** The most visits. Every loop needs a step that has one. */
  readonly limit?: Computed<Run, number>;
  readonly atLimit?: Computed<Run, Halt>;
  readonly next: Readonly<Record<Outcome, Target<Run, Name>>>;
};

type AnyRoute = Route<never, string, string, string>;
export type Node = AnyRoute & { readonly step: AnyStep };

export interface Workflow<Input = unknown, Steps = unknown> {
  readonly name: string;
  readonly input: { parse(value: unknown): Input };
  readonly nodes: ReadonlyMap<string, Node>;
  readonly graph: Graph;
  /** A digest of the graph and the version. A run only ever meets the shape that it started under. */
  readonly shape: string;
  /** Carries the type only. */
  readonly steps?: Steps;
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

/** A step written inline that says nothing of its needs is inferred to need `never`. */
type Stated<Needs> = [Needs] extends [never] ? unknown : Needs;

type NeedsMet<Steps, Name extends keyof Steps, Requires extends keyof Steps> =
  Available<Steps, Requires> extends Stated<NeedsOf<Steps[Name]>>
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
    ? Workflow<Input, Steps>
    : Router<Input, Steps, Exclude<Unrouted, Name>>;
}

export function workflow<Input, Steps extends Record<string, Step<NoInfer<Input>, never>>>(
  name: string,
  definition: Definition<Input, Steps>,
): Router<Input, Steps, keyof Steps>;
export function workflow(name: string, definition: Definition<unknown, Record<string, AnyStep>>): unknown {
  return router(name, definition, new Map());
}

interface Extension<Steps, Added> {
  /** New steps, and replacements under the old names. Each needs an `.at(...)`. */
  readonly steps: Added;
  /** From an existing step to a new one that now comes before it, wherever the old routes led to it. */
  readonly before?: NoInfer<Partial<Record<keyof Steps, keyof Added & string>>>;
  readonly version?: number;
}

/** A workflow with the steps and routes of another, and some of its own. */
export function extend<Input, Steps, Added extends Record<string, Step<NoInfer<Input>, never>>>(
  base: Workflow<Input, Steps>,
  name: string,
  extension: Extension<Steps, Added>,
): Router<Input, Omit<Steps, keyof Added> & Added, keyof Added>;
export function extend(
  base: Workflow,
  name: string,
  { steps, before = {}, version }: Extension<Record<string, AnyStep>, Record<string, AnyStep>>,
): unknown {
  const diversions = new Map<Target, string | undefined>(Object.entries(before));
  const divert = <To extends Target>(target: To): To | string => diversions.get(target) ?? target;
  const diverted = (node: Node): Node => ({
    ...(node.when ? { ...node, otherwise: divert(node.otherwise) } : node),
    next: mapValues(node.next, divert),
  });
  const inherited = Object.fromEntries(base.nodes);
  const definition = {
    input: base.input,
    start: divert(base.graph.start),
    steps: { ...mapValues(inherited, (node) => node.step), ...steps },
    version: [base.shape, version],
  };
  const kept = [...base.nodes].filter(([stepName]) => !Object.hasOwn(steps, stepName));
  return router(name, definition, new Map(kept.map(([stepName, node]) => [stepName, diverted(node)])));
}

export function parseInput<Input>({ name, input }: Workflow<Input>, value: unknown): Input {
  try {
    return input.parse(value);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    const { issues } = error as { issues?: readonly { path?: readonly PropertyKey[]; message: string }[] };
    const problems = issues?.map(
      ({ path = [], message }) => `\n  ${["input", ...path.map(String)].join(".")}: ${message}`,
    );
    throw new SetupError(
      `The input does not suit the workflow "${name}":${problems?.join("") ?? ` ${messageOf(error)}`}`,
    );
  }
}

/** The agents that a workflow's steps and their branches ask. */
export function rolesIn({ nodes }: Workflow): string[] {
  const of = ({ role, branches = {} }: AnyStep): string[] => [
    ...(role ? [role] : []),
    ...Object.values(branches).flatMap(of),
  ];
  return [...new Set([...nodes.values()].flatMap(({ step }) => of(step)))];
}

type Outline = Pick<Workflow, "input"> & { readonly start: string; readonly version?: unknown };

function router(
  name: string,
  definition: Outline & { readonly steps: Record<string, AnyStep> },
  routes: ReadonlyMap<string, AnyRoute>,
): unknown {
  const nodes = new Map<string, Node>();
  const unrouted: string[] = [];
  for (const [stepName, step] of Object.entries(definition.steps)) {
    const route = routes.get(stepName);
    if (route) nodes.set(stepName, { ...route, step });
    else unrouted.push(stepName);
  }
  if (unrouted.length === 0) return assemble(name, definition, nodes);
  return {
    name,
    unrouted,
    at: (stepName: string, route: AnyRoute) => router(name, definition, new Map(routes).set(stepName, route)),
  };
}

export function assemble(
  name: string,
  { input, start, version }: Outline,
  nodes: ReadonlyMap<string, Node>,
): Workflow {
  const graph = { start, steps: Object.fromEntries([...nodes].map(([key, node]) => [key, outline(node)])) };
  checkGraph(name, graph);
  return { name, input, nodes, graph, shape: shortHash([graph, version ?? 1], 12) };
}

function outline({ step, requires = [], limit, next, when, otherwise }: Node): GraphStep {
  const targets = when ? { ...next, [SKIPPED]: otherwise } : next;
  return {
    queue: step.queue,
    requires,
    limited: limit !== undefined,
    branches: Object.keys(step.branches ?? {}),
    next: mapValues(targets, (to) => (typeof to === "string" ? to : null)),
  };
}

function mapValues<From, To>(record: Readonly<Record<string, From>>, map: (value: From) => To) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}
