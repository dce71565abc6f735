export type TaskStatus = "todo" | "done" | "blocked" | "manual";

export interface Stakeholder {
  readonly name: string;
  readonly role: string;
  readonly requirement: string;
  readonly weight?: number;
  /** Prints a score from 0 to 100 as its last line. */
  readonly command?: string;
}

export interface Task {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  readonly status: TaskStatus;
  /** Each entry is spelt exactly as the `id` of the task that it names. */
  readonly dependsOn: readonly string[];
  readonly acceptanceCriteria: readonly string[];
  readonly stakeholders: readonly Stakeholder[];
}

export interface Plan {
  /** Where the plan came from, as messages name it. */
  readonly source: string;
  readonly tasks: readonly Task[];
  /** What was left out or assumed, for the user to see. Each names its place. */
  readonly warnings?: readonly string[];
}
