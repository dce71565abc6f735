import { z } from "zod";
import type { Settings } from "../../config/settings.ts";
import { suggest } from "../../config/suggest.ts";
import { SetupError } from "../../core/errors.ts";
import { artifactName } from "../../steps/artifacts/artifact.ts";
import type { ArtifactSource } from "../../steps/artifacts/send.ts";
import { agentNamed, crewSettings, misspellings } from "../../steps/crew.ts";
import {
  type Checks,
  type HandoffInput,
  hasChecks,
  priorities,
  type Terms,
} from "../../steps/handoff/terms.ts";
import type { Project } from "../project.ts";
import { gateSettingsAt } from "../settings.ts";
import { currentCommit, forkPoint, intakeOf, name, noteLeftOut, refuseUnstored, texts } from "./intake.ts";

export interface HandoffRequest
  extends Pick<Terms, "from" | "to">, Partial<Omit<Terms, "from" | "to" | "checks" | "artifacts">> {
  readonly checks?: Partial<Checks>;
  readonly artifacts?: readonly ArtifactSource[];
}

const termsSchema = z.strictObject({
  from: name,
  to: name,
  notes: z.string().default(""),
  requirements: texts,
  criteria: texts,
  checks: z
    .strictObject({
      gates: texts,
      commands: texts,
      coverage: z.number().min(0).max(100).nullable().default(null),
    })
    .prefault({}),
  checkFirst: z.boolean().default(false),
  fallback: name.nullable().default(null),
  creates: z.array(artifactName).default([]),
  context: z.record(z.string(), z.unknown()).default({}),
  priority: z.string().toLowerCase().pipe(z.enum(priorities)).default("normal"),
  deadline: z
    .union(
      [z.iso.date(), z.iso.datetime({ offset: true })],
      "must be such as 2030-01-15 or 2030-01-15T17:00:00+01:00",
    )
    .nullable()
    .default(null),
  manual: z.boolean().default(false),
});

/** Freezes a request with today's config and commit, once everything that can be checked beforehand has been. */
export async function handoffInput(
  project: Project,
  { artifacts: sources, ...request }: HandoffRequest,
): Promise<HandoffInput> {
  const crew = crewSettings(project.config, project.env);
  const intake = await intakeOf(project, crew);
  const terms = { ...intake.parse(termsSchema, request), artifacts: await intake.send(sources) };
  if (!hasChecks(terms.checks) && (terms.checkFirst || terms.fallback)) {
    throw new SetupError(
      "There is nothing to check, so the work could never come back. Name a gate, a command or a coverage figure.",
    );
  }
  if (terms.checkFirst) refuseUnstored(terms.artifacts, "the checks");
  for (const hint of misspellings(crew, [terms.to, terms.fallback ?? terms.to])) project.note(hint);

  const commit = await currentCommit(project, crew, needsCheckout(terms, crew));
  if (needsCheckout(terms, crew)) await noteLeftOut(project, terms.artifacts);
  const base = judgesChange(terms.checks) ? await forkPoint(project, commit) : commit;
  return { terms, commit, base, settings: await settingsFor(project, terms, base) };
}

export async function settingsFor(project: Project, terms: Terms, base: string | null): Promise<Settings> {
  const crew = crewSettings(project.config, project.env);
  if (!base || !needsCheckout(terms, crew)) return crew;
  try {
    const { settings } = await gateSettingsAt(project, base);
    checkKnown(terms.checks, settings);
    return { ...crew, ...settings };
  } catch (error) {
    // A project without gates has no install to run, and can hand work over all the same.
    if (error instanceof SetupError && !judgesChange(terms.checks)) return crew;
    throw error;
  }
}

/** Whether a worker may have to run a model or a command on the files. */
function needsCheckout({ checks, manual, to }: Terms, settings: Settings): boolean {
  return hasChecks(checks) || (!manual && agentNamed(settings, to) !== undefined);
}

function judgesChange({ gates, coverage }: Checks): boolean {
  return gates.length > 0 || coverage !== null;
}

function checkKnown(checks: Checks, { gates, coverage }: Pick<Settings, "gates" | "coverage">): void {
  const names = gates.map((gate) => gate.name);
  const unknown = checks.gates.find((gate) => !names.includes(gate));
  if (unknown) throw new SetupError(`The project has no gate "${unknown}". ${suggest(unknown, names)}`);
  if (checks.coverage !== null && !coverage) {
    throw new SetupError('This project does not measure coverage. Set "coverage" in greenbranch.yaml.');
  }
}
