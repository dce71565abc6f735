import type { Settings } from "../config/settings.ts";
import { defineFact } from "../core/facts.ts";
import type { Score } from "../gates/progress.ts";
import type { Baseline, Verdict } from "../gates/verdict.ts";

/** What the agents of a run work from. A task has it in its input; any other run is given it at its start. */
export interface Ground {
  readonly settings: Settings;
  readonly base: { readonly commit: string };
}

export const Ground = defineFact<Ground>("ground");

/** The run's work so far. Its branch follows this fact, never the other way round. */
export interface Head {
  readonly commit: string;
  /** Every commit that was the head before. The branch is moved only from one of these. */
  readonly earlier: readonly string[];
  /** How many visits of editing agents have led here. */
  readonly iteration: number;
  /** The last of those visits. */
  readonly visitId: number;
  /** The newest commit that a person made on the branch. History up to it is never rewritten. */
  readonly byHand?: string;
}

export const Head = defineFact<Head>("head");

/** The design in force. */
export interface Designed {
  readonly markdown: string;
  readonly confidence: number;
  readonly maxIterations: number;
}

export const Designed = defineFact<Designed>("designed");

/** Packages that the design named, and the tree with nothing but them added. */
export const Provisioned = defineFact<{
  readonly packages: readonly string[];
  readonly bareTree: string | null;
}>("provisioned");

/** Files that greenbranch wrote itself, by a digest of their content. They do not count as the change. */
export const Documents = defineFact<Readonly<Record<string, string>>>("documents");

export const BaseJudged = defineFact<Baseline>("gate.baseline");

export interface Judged {
  readonly commit: string;
  readonly iteration: number;
  readonly verdict: Verdict;
  readonly fingerprint: string;
  /** The same failure survived a repair. */
  readonly repeated: boolean;
  readonly best: Score | null;
  /** The last iteration that did better than all before it. */
  readonly progressAt: number;
  /** The iteration in which each finding was first seen. */
  readonly findingsSince: Readonly<Record<string, number>>;
  readonly retries: number;
}

export const Judged = defineFact<Judged>("gate.verdict");

export const Fixed = defineFact<{ readonly iteration: number; readonly changed: boolean }>("gate.fixed");

/** A person's word that these findings are what the task rightly needs. */
export const FindingsApproved = defineFact<{ readonly ids: readonly string[] }>("gate.approved");

/** Green work that a reviewer or a person sent back, with what they want of the next iteration. */
export const Rejected = defineFact<{
  readonly by: string;
  readonly notes: string;
  readonly iteration: number;
  /** A person's notes get an iteration even when the last has been used. */
  readonly byPerson?: boolean;
}>("rejected");

/** Fields that a workflow adds to its run's result. */
export const Reported = defineFact<Readonly<Record<string, unknown>>>("reported");
