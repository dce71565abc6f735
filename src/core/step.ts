import type { StepContext } from "./context.ts";
import type { StepResult } from "./results.ts";

export const queues = ["agent", "gate", "default"] as const;
export type Queue = (typeof queues)[number];

/** `Needs` is the part of the run's outputs that the step reads. */
export interface Step<Input = unknown, Needs = unknown, Outcome extends string = string, Output = unknown> {
  /** Such as `agent` or `gate`. It lets operators' commands find a step without knowing the workflow. */
  readonly kind?: string;
  /** The agent that it asks. A run can then be refused at its start if the config has none of that name. */
  readonly role?: string;
  readonly queue: Queue;
  /** How often a visit may throw before the run fails. */
  readonly attempts: number;
  /** Steps that this one runs as children. */
  readonly branches?: Readonly<Record<string, AnyStep>>;
  readonly run: (
    context: StepContext<Input, Needs>,
  ) => StepResult<Outcome, Output> | Promise<StepResult<Outcome, Output>>;
}

export type AnyStep = Step<never, never>;
export type InputOf<S> = S extends Step<infer Input, never> ? Input : never;
export type NeedsOf<S> = S extends Step<never, infer Needs> ? Needs : never;
export type OutcomeOf<S> = S extends Step<never, never, infer Outcome> ? Outcome : never;
export type OutputOf<S> = S extends Step<never, never, string, infer Output> ? Output : never;
export type OutputsOf<Steps> = { readonly [Name in keyof Steps]: OutputOf<Steps[Name]> };

export function step<Input, Needs, const Outcome extends string = never, Output = undefined>(
  definition: Partial<Step<Input, Needs, Outcome, Output>> & Pick<Step<Input, Needs, Outcome, Output>, "run">,
): Step<Input, Needs, Outcome, Output> {
  return { queue: "default", attempts: 3, ...definition };
}
