import type { Settings } from "../../config/settings.ts";
import type { Artifact } from "../artifacts/artifact.ts";

export const priorities = ["low", "normal", "high", "urgent"] as const;

/** Criteria that a machine can check. */
export interface Checks {
  /** Names of the project's gates. */
  readonly gates: readonly string[];
  readonly commands: readonly string[];
  /** Percent of changed lines. */
  readonly coverage: number | null;
}

/** What one agent asks of another. */
export interface Terms {
  readonly from: string;
  readonly to: string;
  readonly notes: string;
  readonly requirements: readonly string[];
  /** For the receiver to judge. */
  readonly criteria: readonly string[];
  readonly checks: Checks;
  /** Checks what is sent, before the receiver gets it, instead of what comes back. */
  readonly checkFirst: boolean;
  /** Who gets work that fails its checks. Default: whoever did it. */
  readonly fallback: string | null;
  /** Files that must be among the deliverables. */
  readonly creates: readonly string[];
  readonly context: Readonly<Record<string, unknown>>;
  readonly priority: (typeof priorities)[number];
  /** ISO 8601. */
  readonly deadline: string | null;
  /** Keeps workers off it, even if it is for a configured agent. */
  readonly manual: boolean;
  readonly artifacts: readonly Artifact[];
}

export interface HandoffInput {
  readonly terms: Terms;
  readonly settings: Settings;
  /** What the artifacts are laid over. */
  readonly commit: string | null;
  /** What checks measure the change from. */
  readonly base: string | null;
  /** For a model: what it is told of the project, and the opening of its first message. */
  readonly briefing?: { readonly system: string; readonly task: string };
}

export const noChecks: Checks = { gates: [], commands: [], coverage: null };

export function describeChecks({ gates, commands, coverage }: Checks): string[] {
  return [
    ...gates.map((gate) => `The gate "${gate}" passes.`),
    ...commands.map((command) => `\`${command}\` succeeds.`),
    ...(coverage === null ? [] : [`Tests run at least ${coverage}% of the changed lines.`]),
  ];
}

export function hasChecks(checks: Checks): boolean {
  return describeChecks(checks).length > 0;
}
