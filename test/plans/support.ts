import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { SetupError } from "../../src/core/errors.ts";
import { loadPlan } from "../../src/plans/load.ts";
import { readMarkdown } from "../../src/plans/markdown/read.ts";
import type { Plan } from "../../src/plans/task.ts";
import { validatedPlan } from "../../src/plans/validate.ts";

type Files = Record<string, string | Buffer>;

export function folderWith(files: Files) {
  const root = mkdtempSync(join(tmpdir(), "greenbranch plans-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

/** Loads the plan that discovery finds among `files`, or the one named. */
export async function load(files: Files, plan?: string) {
  const root = folderWith(files);
  return (await loadPlan({ root, cwd: root, plan: plan && join(root, plan), env: {} }))!;
}

export function markdown(...lines: string[]) {
  return validatedPlan("PLAN.md", readMarkdown({ file: "PLAN.md", text: lines.join("\n") }));
}

/** Each task as "id status <- dependencies", leaving out "todo" and an empty list. */
export function brief({ tasks }: Plan) {
  return tasks.map(({ id, status, dependsOn }) =>
    [id, status !== "todo" && status, dependsOn.length > 0 && `<- ${dependsOn.join(" ")}`]
      .filter(Boolean)
      .join(" "),
  );
}

/** The message of the SetupError that `action` must end in. */
export async function refusalOf(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    if (error instanceof SetupError) return error.message;
    throw error;
  }
  throw new Error("It was not refused");
}
