import type { Fact } from "./facts.ts";

export interface Reason {
  readonly code: string;
  readonly message: string;
  /** Of a fault that other runs would usually meet too, such as a provider's: this one is the run's alone. */
  readonly isolated?: boolean;
}

/** The step is over. Its facts are journalled in the same write as its output. */
export interface Completion<Outcome extends string = string, Output = unknown> {
  readonly outcome: Outcome;
  readonly output: Output;
  readonly facts?: readonly Fact[];
}

/** Frees the worker. The step runs again from the top at `until`, on a signal, or when a child settles. */
export interface Wait {
  readonly kind: "wait";
  readonly why: string;
  readonly until?: number;
  /** Set when only a person can end the wait. The run then shows as blocked, with this reason code. */
  readonly needs?: string;
}

/** Ends the run until a person retries it. */
export interface Halt {
  readonly kind: "halt";
  readonly status: "blocked" | "failed";
  readonly reason: Reason;
  /** A retry then visits the step afresh. Otherwise it continues this visit, with its facts. */
  readonly afresh?: boolean;
}

export type StepResult<Outcome extends string = string, Output = unknown> =
  | Completion<Outcome, Output>
  | Wait
  | Halt;

export function wait(why: string, options: Pick<Wait, "until" | "needs"> = {}): Wait {
  return { kind: "wait", why, ...options };
}

export function block(code: string, message: string, options: Pick<Halt, "afresh"> = {}): Halt {
  return { kind: "halt", status: "blocked", reason: { code, message }, ...options };
}

/** As `block`, for a fault that is no reason to hold up the runs beside this one. */
export function blockAlone(code: string, message: string): Halt {
  return { kind: "halt", status: "blocked", reason: { code, message, isolated: true } };
}

export function fail(code: string, message: string, options: Pick<Halt, "afresh"> = {}): Halt {
  return { kind: "halt", status: "failed", reason: { code, message }, ...options };
}
