import { cp } from "node:fs/promises";
import { basename } from "node:path";
import type { RunStatus } from "../../core/context.ts";
import { messageOf } from "../../core/errors.ts";
import type { Overrides } from "../../steps/assignment.ts";
import type { Decision } from "../../steps/committee/decision.ts";
import type { Project } from "../project.ts";
import { RunReader } from "../reader.ts";
import type { RunResult } from "../result.ts";
import { runCheck } from "./checks.ts";
import { type Dimension, grade } from "./grade.ts";
import type { Origin } from "./origin.ts";
import { readingBeforeWriting } from "./reading.ts";
import type { Scenario } from "./scenario.ts";
import { inScratch, runInScratch } from "./scratch.ts";

/** One pair's one attempt at a challenge. */
export interface Trial {
  readonly status: RunStatus;
  /** Null when the trial says nothing of the models, as after an outage or an interrupt. */
  readonly score: number | null;
  readonly why: string;
  readonly dimensions: readonly Dimension[];
  /** Null when an external agent did not say what it spent. */
  readonly costUsd: number | null;
  /** Of the run, without the hidden checks. */
  readonly durationMs: number;
  readonly repository: string;
  readonly branch: string | null;
}

type Ran = Awaited<ReturnType<typeof runInScratch>>;

const READING_WEIGHT = 15;
/** Reasons for which the models themselves did not get to a green branch. */
const shortfalls = [
  "no-change",
  "max-iterations",
  "no-progress",
  "low-confidence",
  "gate-weakened",
  "budget",
];

export function runTrial(origin: Origin, scenario: Scenario, overrides: Overrides): Promise<Trial> {
  const filter = (path: string) => ![".git", "node_modules"].includes(basename(path));
  const fill = (root: string) => cp(scenario.project, root, { recursive: true, filter });
  // The checks stay behind: the run's task is shown to the models.
  const voices = scenario.scoring === "handoff" ? [] : scenario.stakeholders;
  const stakeholders = voices.map(({ name, role, requirement, weight }) => ({
    name,
    role,
    requirement,
    weight,
  }));
  const brief = { ...scenario.task, stakeholders };

  return inScratch(origin, { ...scenario, fill, hide: [scenario.checks, scenario.file] }, async (project) => {
    const ran = await runInScratch(project, { workflow: "feature", brief, overrides }, origin);
    const { status, usage, durationMs, branch } = ran.result;
    const scored = await scoreOf(project, scenario, ran, origin.signal).catch((error: unknown) =>
      // The other trials are paid for, so their scores must not go down with this one.
      origin.signal.aborted ? unscored(ran.result) : { score: null, why: messageOf(error), dimensions: [] },
    );
    return {
      status,
      ...scored,
      costUsd: usage.costUsd,
      durationMs,
      repository: project.repository.root,
      branch,
    };
  });
}

async function scoreOf(project: Project, scenario: Scenario, ran: Ran, signal: AbortSignal) {
  const result: RunResult & { decision?: Decision } = ran.result;
  const { success, commit, decision, runId } = result;
  if (!success || commit === null) return unscored(result);

  const dimensions: Dimension[] = [];
  if (scenario.scoring === "handoff") {
    const reading = readingBeforeWriting(
      await new RunReader(project.engine, runId).read(),
      scenario.mustRead,
    );
    if (reading) dimensions.push({ name: "Reading first", weight: READING_WEIGHT, ...reading });
  }
  // One at a time, so that no check's load falls on another.
  for (const each of scenario.scoring === "handoff" ? scenario.criteria : scenario.stakeholders) {
    const measured = await runCheck(project, scenario, { ...ran.assignment, commit }, each.check, signal);
    const essential = "essential" in each && each.essential;
    dimensions.push({ name: each.name, weight: each.weight, essential, ...measured });
  }
  return { ...grade(scenario, dimensions, decision?.conflicts ?? []), dimensions };
}

function unscored({ reason }: RunResult): Pick<Trial, "score" | "why" | "dimensions"> {
  const score = reason && shortfalls.includes(reason.code) ? 0 : null;
  return { score, why: reason ? `${reason.code}: ${reason.message}` : "Interrupted.", dimensions: [] };
}
