import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Project } from "../client/project.ts";
import { SetupError } from "../core/errors.ts";
import { reasonOf, type RunState } from "../core/state.ts";
import { answerCommand } from "./views/run.ts";

// A bare `approve` answers whatever a run asks, so one that is typed twice could answer a question that nobody saw.
// A run is therefore marked from its approval until a command shows it blocked again.
// The mark is in the clone, not the journal: it is about one person's terminal, and looking must not change a run.

function markOf({ repository }: Project, runId: string): string {
  return join(repository.commonDirectory, "greenbranch-approved", runId);
}

export async function markApproved(project: Project, runId: string): Promise<void> {
  const mark = markOf(project, runId);
  await mkdir(dirname(mark), { recursive: true });
  await writeFile(mark, "");
}

export async function noteShown(
  project: Project,
  shown: readonly { readonly runId: string | null; readonly status: string }[],
): Promise<void> {
  for (const { runId, status } of shown) {
    // A run that has passed asks nothing more, so its mark is only litter.
    if (runId && (status === "blocked" || status === "passed"))
      await rm(markOf(project, runId), { force: true });
  }
}

export function refuseRepeatedApproval(project: Project, run: RunState): void {
  if (!existsSync(markOf(project, run.id))) return;
  const reason = reasonOf(run);
  if (reason?.code === "approval" || reason?.code === "gate-weakened") {
    throw new SetupError(
      `You have approved ${run.id} already, and this was not recorded. It now asks:\n\n${reason.message}\n\n` +
        `To approve that too: ${answerCommand("approve", run)}`,
    );
  }
  if (run.ending) return;
  throw new SetupError(
    `You have approved ${run.id} already, and it has asked nothing since. To answer in advance, add --step.`,
  );
}
