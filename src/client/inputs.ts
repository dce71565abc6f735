import { resolveAgents } from "../config/agents.ts";
import { resolveLimits } from "../config/resolve.ts";
import { SetupError } from "../core/errors.ts";
import type { Fact } from "../core/facts.ts";
import { shortHash } from "../core/hash.ts";
import { latestIn, type RunState } from "../core/state.ts";
import { parseInput, rolesIn, type Workflow } from "../core/workflow.ts";
import { isAssignment, type Overrides } from "../steps/assignment.ts";
import { crewSettings } from "../steps/crew.ts";
import { Ground } from "../steps/facts.ts";
import { requireAgent } from "../steps/host.ts";
import { workflowIn } from "./lookup.ts";
import { checkedOverrides } from "./overrides.ts";
import type { Place } from "./place.ts";
import type { Project } from "./project.ts";
import { canRetry } from "./retry.ts";
import { redactorOf } from "./secrets.ts";
import { baseOf } from "./settings.ts";
import { checkSameLimits } from "./submit.ts";

const MAX_INPUT_BYTES = 1_000_000;

export interface InputOptions {
  /** Starts with one key share a run, so that repeating one never spends twice. Default: a new run each time. */
  readonly key?: string;
  readonly overrides?: Overrides;
  /** Continues the key's run if it has failed, is blocked or was cancelled. */
  readonly retry?: boolean;
  /** Replaces the key's run. */
  readonly fresh?: boolean;
}

/** Starts a workflow that has an input of its own in place of a task. */
export async function submitInput(
  project: Project,
  name: string,
  input: unknown,
  options: InputOptions = {},
): Promise<RunState> {
  const { engine, config, user } = project;
  const { key, fresh } = options;
  const overrides = checkedOverrides(options.overrides);
  const workflow = workflowIn(project, name);
  const parsed = parseInput(workflow, input);
  if (isAssignment(parsed)) {
    throw new SetupError(
      `"${name}" was given a task as its input. Name the task instead: \`greenbranch run TASK\`.`,
    );
  }
  await checkStorable(project, parsed);
  const subject = key === undefined ? undefined : `${name}:${shortHash(key, 12)}`;
  const earlier = subject === undefined ? undefined : await engine.latestOf(subject);
  if (earlier && !fresh) return continueInputRun(project, earlier, options);

  const run = await engine.start(workflow, input, {
    subject,
    title: name,
    replacing: earlier?.id,
    maxCostUsd: resolveLimits(config, overrides).maxCostUsd,
    facts: await groundFacts(project, workflow, overrides),
  });
  if (earlier) await engine.cancel(earlier.id, user);
  return run;
}

/** A retry takes up today's agents, and keeps the commit that they read. */
export async function continueInputRun(
  project: Project,
  run: RunState,
  { overrides: given, retry }: Pick<InputOptions, "overrides" | "retry">,
): Promise<RunState> {
  const { engine, user } = project;
  const overrides = checkedOverrides(given);
  if (retry && canRetry(run)) {
    const facts = await groundFacts(
      project,
      workflowIn(project, run.workflow),
      overrides,
      latestIn(run, Ground)?.base,
    );
    await engine.retry(run.id, user, { facts, maxCostUsd: overrides.maxCostUsd });
  } else if (!run.ending) {
    checkSameLimits(project, { ...run, input: { overrides: { maxCostUsd: run.maxCostUsd } } }, overrides);
  }
  return engine.resume(run.id, user);
}

/** The input is journalled. A workflow may act on any value in it, so a secret is refused rather than replaced. */
export async function checkStorable(place: Place, input: unknown): Promise<void> {
  const json = JSON.stringify(input ?? null);
  if (Buffer.byteLength(json) > MAX_INPUT_BYTES)
    throw new SetupError("The input is over the limit of 1 MB. Pass large data by its path.");
  if ((await redactorOf(place)).redact(json) === json) return;
  throw new SetupError(
    "The input holds a key or a value of a .env file, and would be stored with the run. Let the step read that from its environment.",
  );
}

/** A workflow without agents needs no key, and one with them is refused before it spends if any is lacking. */
async function groundFacts(
  place: Place,
  workflow: Workflow,
  overrides: Overrides,
  kept?: Ground["base"],
): Promise<Fact[]> {
  const roles = rolesIn(workflow);
  if (roles.length === 0) return [];
  const { config, env, repository } = place;
  const crew = crewSettings(config, env);
  const hasDefault = roles.includes("architect") || roles.includes("executor");
  const known = hasDefault ? resolveAgents(config, env, overrides).agents : crew.agents;
  const { checkAgents } = await import("../agents/readiness.ts");
  checkAgents(Object.fromEntries(roles.map((role) => [role, requireAgent(known, role)])), env);

  const base = kept ?? (await baseOf(place));
  await repository.keep("bases", base.commit, crew.remote);
  return [Ground({ base, settings: { ...crew, agents: known } })];
}
