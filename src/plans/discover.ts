import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { glob } from "tinyglobby";

const USUAL_FILES = [
  "{plan,tasks}.{md,yaml,yml,json}",
  "todo.md",
  "docs/{plan,tasks}.md",
  "{specs,.kiro/specs,openspec/changes}/*/tasks.md",
  "{.taskmaster/tasks,tasks}/tasks.json",
  "prd.json",
  "{ralph,scripts/ralph}/prd.json",
];
const BACKLOG_FILES = "{backlog,.backlog}/tasks/*-[0-9]*.md";

/** The plans in the usual places of one folder, as absolute paths. */
export async function plansIn(folder: string): Promise<string[]> {
  const options = { cwd: folder, caseSensitiveMatch: false, expandDirectories: false, dot: true };
  const [files, backlogFiles] = await Promise.all([glob(USUAL_FILES, options), glob(BACKLOG_FILES, options)]);
  const backlogs = new Set(backlogFiles.map((file) => dirname(dirname(file))));
  // In a spec-kit feature's own folder, plan.md is the design.
  const isFeature = files.includes("tasks.md") && existsSync(join(folder, "spec.md"));
  const plans = isFeature ? files.filter((file) => file !== "plan.md") : files;
  return [...plans, ...backlogs].sort().map((path) => join(folder, path));
}

/** The plans of the nearest folder that has any, from `cwd` up to the repository's root. */
export async function nearestPlans(root: string, cwd: string): Promise<string[]> {
  let folder = isInside(root, cwd) ? cwd : root;
  for (; ; folder = dirname(folder)) {
    const plans = await plansIn(folder);
    if (plans.length > 0 || relative(root, folder) === "") return plans;
  }
}

export function isInside(root: string, path: string): boolean {
  return relative(root, path).split(sep)[0] !== "..";
}
