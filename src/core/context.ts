import type { Fact, FactType, Signal } from "./facts.ts";
import type { Reason } from "./results.ts";

export type RunStatus =
  | "queued"
  | "running"
  | "waiting"
  | "paused"
  | "blocked"
  | "passed"
  | "failed"
  | "cancelled";

/** What steps, limits and routes may read of their run. */
export interface RunView<Input = unknown, Outputs = unknown> {
  readonly runId: string;
  readonly input: Input;
  /** The latest output of each step that has completed. */
  readonly outputs: Outputs;
  /** How the latest visit of each of those steps ended. */
  readonly outcomes: Readonly<Record<string, string>>;
  /** How often each step has been entered, the current visit included. */
  readonly visits: Readonly<Record<string, number>>;
  /** The step that led here, and how it ended. */
  readonly previous: { readonly step: string; readonly outcome: string } | undefined;
  /** How often a person has retried the run. */
  readonly retries: number;
  /** The newest fact of a kind from anywhere in the run. */
  latest<Data>(type: FactType<Data>): Data | undefined;
  /** Every signal of a kind that the run has received, oldest first. */
  signals<Data>(type: FactType<Data>): Signal<Data>[];
}

/** A step runs from the top on every attempt, so it records what it must not do twice. */
export interface StepContext<Input = unknown, Outputs = unknown> extends RunView<Input, Outputs> {
  readonly workflow: string;
  readonly step: string;
  /** The same for every attempt of this visit, and for no other visit of the run. */
  readonly visitId: number;
  /** Aborts on pause, cancel, shutdown and takeover. Recording still works unless the step was taken away. */
  readonly signal: AbortSignal;
  /** Journals the facts in one write. Waits out a Redis outage; rejects if this attempt lost the step. */
  record(...facts: Fact[]): Promise<void>;
  /** The facts of this visit, from every attempt, oldest first. */
  readonly facts: readonly Fact[];
  recorded<Data>(type: FactType<Data>): Data[];
  readonly budget: Budget;
  readonly cooldowns: Cooldowns;
  readonly children: Children;
  /** Something that the worker's host provides, such as its clone of the repository. */
  use<Value>(service: Service<Value>): Value;
}

export interface Budget {
  /** Holds as much of `minUsd`..`maxUsd` as the caps of this run and of every run above it allow. */
  reserve(range: { minUsd: number; maxUsd: number }): Promise<Reservation>;
}

export type Reservation =
  | Grant
  /** Other calls in flight hold the rest. Ask again soon. */
  | { readonly kind: "busy" }
  | {
      readonly kind: "exhausted";
      /** The run whose cap is in the way: this one, or one above it. */
      readonly runId: string;
      readonly limitUsd: number;
      readonly spentUsd: number;
    };

/** A grant that is never settled, as after a crash, counts as spent in full. */
export interface Grant {
  readonly kind: "granted";
  readonly usd: number;
  /** Swaps the hold for the real cost, in the same write as the facts. */
  settle(costUsd: number, ...facts: Fact[]): Promise<void>;
}

export interface Cooldown {
  readonly until: number;
  readonly why: string;
}

/** Named pauses that every worker of the project sees, such as a provider's rate limit. */
export interface Cooldowns {
  get(name: string): Promise<Cooldown | undefined>;
  /** Never shortens a pause that is in force. */
  extend(name: string, cooldown: Cooldown): Promise<void>;
}

export interface Child {
  readonly runId: string;
  /** `running` stands for every status from which the child goes on by itself. */
  readonly status: "running" | "blocked" | "passed" | "failed" | "cancelled";
  readonly reason?: Reason;
  /** It is blocked but has not ended: a person's answer lets it go on, and a retry is not needed. */
  readonly asking?: boolean;
  readonly output?: unknown;
  readonly metadata?: Readonly<Record<string, unknown>>;
}

/** What a run's steps can read from the start. */
export interface Inheritance {
  readonly outputs?: Readonly<Record<string, unknown>>;
  readonly outcomes?: Readonly<Record<string, string>>;
  /** For `latest` alone. No view counts them as having happened in this run. */
  readonly facts?: readonly Fact[];
}

export interface ChildRequest extends Inheritance {
  readonly workflow: string;
  readonly input: unknown;
  readonly maxCostUsd?: number;
  /** Lists the child among the project's runs, as the latest for this subject. */
  readonly subject?: string;
  readonly title?: string;
}

/** A run's children, by a name of its choosing. Each call is safe to repeat. */
export interface Children {
  get(name: string): Child | undefined;
  start(name: string, request: ChildRequest): Promise<void>;
  /** Makes an existing run a child of this one. */
  adopt(name: string, runId: string): Promise<void>;
  retry(name: string, changes?: RetryChanges): Promise<void>;
  pause(name: string): Promise<void>;
  resume(name: string): Promise<void>;
  cancel(name: string): Promise<void>;
}

/** What a person may change when continuing a run that has ended or waits for them. */
export interface RetryChanges {
  readonly input?: unknown;
  readonly maxCostUsd?: number;
  /** Enters this step afresh instead of going on where the run stopped. */
  readonly from?: string;
  /** Enters `from` even if it has had its limit of visits. */
  readonly pastLimit?: boolean;
  /** Forgets all outputs, visits, facts and signals, and enters the first step. What was spent stays spent. */
  readonly restart?: boolean;
  /** Put on record before the run goes on. */
  readonly facts?: readonly Fact[];
}

export interface Service<Value> {
  readonly serviceName: string;
  /** Carries the type only. */
  readonly value?: Value;
}

export function defineService<Value>(serviceName: string): Service<Value> {
  return { serviceName };
}
