import { statSync } from "node:fs";
import { extname, relative } from "node:path";
import { SetupError } from "../core/errors.ts";
import { isInside, nearestPlans, plansIn } from "./discover.ts";
import type { Reading } from "./draft.ts";
import { isIssueUrl } from "./select.ts";
import { readSource } from "./source.ts";
import type { Plan } from "./task.ts";
import { validatedPlan } from "./validate.ts";

export interface PlanRequest {
  readonly root: string;
  readonly cwd: string;
  /** An absolute path to a file or folder, or the URL of a GitHub issue. */
  readonly plan?: string | undefined;
  readonly env: NodeJS.ProcessEnv;
}

/** Undefined only when no plan was named and the usual places hold none. */
export async function loadPlan(request: PlanRequest): Promise<Plan | undefined> {
  const { root, cwd, plan, env } = request;
  if (plan !== undefined && isIssueUrl(plan)) {
    const { readIssue } = await import("./github-issue.ts");
    return validatedPlan(plan.trim(), await readIssue(plan.trim(), { cwd, env }));
  }
  const path = plan ?? onlyPlan(await nearestPlans(root, cwd), cwd);
  return path === undefined ? undefined : loadPath(path, request);
}

async function loadPath(path: string, request: PlanRequest): Promise<Plan> {
  const name = isInside(request.root, path) ? relative(request.root, path) || "." : path;
  if (!isFolder(path)) return validatedPlan(name, await readFile(path, name));

  const { readBacklog } = await import("./backlog.ts");
  const backlog = await readBacklog(path, name);
  if (backlog) return validatedPlan(name, backlog);

  const inside = onlyPlan(await plansIn(path), request.cwd);
  if (inside !== undefined) return loadPath(inside, request);
  throw new SetupError(`The folder ${name} holds no plan. Name the plan's file with --plan.`);
}

/** Each parser is imported only when its format is met, to keep start-up short. */
async function readFile(path: string, name: string): Promise<Reading> {
  const source = readSource(path, name);
  if (/^\.(?:jsonc?|ya?ml)$/i.test(extname(path))) {
    const { readData } = await import("./data/read.ts");
    return readData(source, path);
  }
  const { readMarkdown } = await import("./markdown/read.ts");
  return readMarkdown(source);
}

function onlyPlan(paths: readonly string[], cwd: string): string | undefined {
  if (paths.length <= 1) return paths[0];
  const list = paths.map((path) => `\n  ${relative(cwd, path)}`).join("");
  throw new SetupError(
    `There are several plans. Say which with --plan F, or with "plan" in greenbranch.yaml:${list}`,
  );
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Reading it as a file reports why it cannot be reached.
    return false;
  }
}
