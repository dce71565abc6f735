import { Contents } from "../../core/contents.ts";
import type { StepContext } from "../../core/context.ts";
import { defineFact } from "../../core/facts.ts";
import type { Workspace } from "../../workspace/types.ts";
import { bullets, section } from "../briefing.ts";
import { type Artifact, contentOf, describeArtifact, storeArtifact } from "./artifact.ts";

/** Files to work on: a commit, or none, with artifacts laid over it. */
export interface Files {
  readonly commit: string | null;
  readonly artifacts: readonly Artifact[];
}

const LaidOut = defineFact<string>("artifacts.laid-out");

/** The files as one commit, which is on no branch. */
export async function commitOf(context: StepContext, workspace: Workspace, files: Files): Promise<string> {
  const { repository } = workspace;
  const { commit } = files;
  const stored = files.artifacts.filter((artifact) => artifact.stored);
  if (commit) await workspace.obtain(commit);
  if (commit && stored.length === 0) return commit;

  const edits = new Map<string, Buffer>();
  for (const artifact of stored) edits.set(artifact.name, await contentOf(context.use(Contents), artifact));
  const before = commit ? await repository.treeOf(commit) : await repository.emptyTree();
  const laidOut = await repository.commit({
    tree: await repository.editTree(before, Object.fromEntries(edits)),
    parents: commit ? [commit] : [],
    message: "Lay out artifacts",
    at: Date.now(),
  });
  await workspace.keep(context.runId, laidOut);
  return laidOut;
}

/** As `commitOf`, but every attempt of the visit gets the same commit. */
export async function startOf(context: StepContext, workspace: Workspace, files: Files): Promise<string> {
  const [known] = context.recorded(LaidOut);
  if (known) await workspace.obtain(known);
  const commit = known ?? (await commitOf(context, workspace, files));
  if (!known) await context.record(LaidOut(commit));
  return commit;
}

/** Stores those of the named files that a commit has. */
export async function artifactsAt(
  context: StepContext,
  { repository }: Workspace,
  commit: string,
  names: readonly string[],
): Promise<Artifact[]> {
  const artifacts = [];
  for (const name of new Set(names)) {
    const bytes = await repository.readBytes(commit, name);
    if (bytes) artifacts.push(await storeArtifact(context.use(Contents), name, bytes));
  }
  return artifacts;
}

export function artifactsSection(artifacts: readonly Artifact[]): string | undefined {
  return section(
    "Files sent to you, by their paths in your checkout",
    bullets(artifacts.map(describeArtifact)),
  );
}
