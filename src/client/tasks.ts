import { resolve } from "node:path";
import { SetupError } from "../core/errors.ts";
import { loadPlan } from "../plans/load.ts";
import { isIssueUrl, looksLikeSentence, selectTask } from "../plans/select.ts";
import type { Plan, Task } from "../plans/task.ts";
import type { Place } from "./place.ts";
import { withoutSecrets } from "./secrets.ts";

/** `file` is relative to where the user stands; the config's `plan` is relative to the repository. */
export async function findPlan(place: Place, file?: string): Promise<Plan | undefined> {
  const {
    repository: { root },
    cwd,
    env,
    config,
  } = place;
  const locate = (from: string, name: string | undefined) =>
    !name || isIssueUrl(name) ? name : resolve(from, name);
  if (file === "") throw new SetupError("--plan is empty. Give it the path of a plan.");
  const plan = await loadPlan({ root, cwd, env, plan: locate(cwd, file) ?? locate(root, config.plan) });
  return plan && { ...plan, tasks: await withoutSecrets(place, plan.tasks) };
}

export async function requirePlan(place: Place, file?: string): Promise<Plan> {
  const plan = await findPlan(place, file);
  if (plan) return plan;
  throw new SetupError(
    "No plan was found. Write a PLAN.md with a heading such as `## Task-1: Title`, or name one with --plan.",
  );
}

/** The task that the user's words name, and its plan if it has one. */
export async function findTask(
  place: Place,
  text: string,
  file?: string,
): Promise<{ task: Task; plan?: Plan }> {
  const named = isIssueUrl(text) ? text : file;
  const plan = named === undefined && looksLikeSentence(text) ? undefined : await findPlan(place, named);
  const task = selectTask(plan, text);
  return plan?.tasks.includes(task) ? { task, plan } : { task: await withoutSecrets(place, task) };
}

/** What to give as `plan` to read again the plan that a run came from. */
export function planFileOf({ repository }: Place, source: string | null): string | undefined {
  if (source === null) return undefined;
  const withoutTag = source.replace(/(?<=\.(?:jsonc?|ya?ml))#.*/i, "");
  return isIssueUrl(source) ? source : resolve(repository.root, withoutTag);
}

/** Whether what the user gave as `plan` names the plan that a run came from, or a folder that holds it. */
export function isSamePlan(place: Place, file: string, source: string | null): boolean {
  const known = planFileOf(place, source);
  return known !== undefined && (file === known || `${known}/`.startsWith(`${resolve(place.cwd, file)}/`));
}
