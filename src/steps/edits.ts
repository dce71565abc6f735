import type { StepContext } from "../core/context.ts";
import { shortHash } from "../core/hash.ts";
import type { Checkout, Repository, Workspace } from "../workspace/types.ts";
import type { Assignment } from "./assignment.ts";
import { Documents, Provisioned } from "./facts.ts";
import { commitWork, headOf } from "./head.ts";

export interface Edits<Run> {
  /** Installed before the agent starts, without their lifecycle scripts. */
  readonly packages?: (run: Run) => readonly string[];
  /** Files to commit with the agent's work, by path. They do not count as a change. */
  readonly documents?: (run: Run) => Readonly<Record<string, string>>;
}

type Context = StepContext<Assignment>;

/**
 * Adds the packages that no earlier visit was given. One that cannot be added, as when a model made it up,
 * is left out: the gates then tell the agent which packages are real.
 */
export function provision(context: Context, workspace: Workspace, edits: Edits<Context>) {
  const earlier = context.latest(Provisioned);
  const packages = [...new Set([...(earlier?.packages ?? []), ...(edits.packages?.(context) ?? [])])];
  // An attempt that recorded them may have died before its files were saved.
  if (packages.length === (earlier?.packages.length ?? 0) && context.recorded(Provisioned).length === 0) {
    return undefined;
  }
  return async (checkout: Checkout): Promise<void> => {
    const { declaredPackages } = await import("../gates/imports/declared.ts");
    const head = headOf(context);
    const declared = await declaredPackages(
      workspace.repository,
      head.commit,
      context.input.settings.directory,
    );
    const missing = packages.filter((name) => !declared.has(name));
    const together = missing.length > 1 && (await checkout.addPackages(missing)).exitCode === 0;
    if (!together) for (const name of missing) await checkout.addPackages([name]);
    const bareTree = head.iteration === 0 ? await checkout.snapshot() : (earlier?.bareTree ?? null);
    await context.record(Provisioned({ packages, bareTree }));
  };
}

/** A document is written only when it is new or gone, so that the project's formatting of it stays. */
export async function commitEdits(
  context: Context,
  workspace: Workspace,
  edits: Edits<Context>,
  tree: string,
): Promise<void> {
  const { repository } = workspace;
  const digests = { ...context.latest(Documents) };
  // The agent's own tree never has what an earlier pass through this visit added to it.
  const rewrites = context.recorded(Documents).length > 0;
  const files: Record<string, string> = {};
  for (const [path, content] of Object.entries(edits.documents?.(context) ?? {})) {
    const digest = shortHash(content, 12);
    const present = (await repository.readFile(tree, path)) !== undefined;
    if (rewrites || digests[path] !== digest || !present) files[path] = workspace.redact(content);
    digests[path] = digest;
  }
  const written = Object.keys(files).length > 0;
  const { task } = context.input;
  await commitWork(context, workspace, {
    tree: written ? await withDocuments(repository, tree, files) : tree,
    message: `wip: ${task.title}\n\nTask: ${task.id}`,
    iterates: true,
    facts: written ? [Documents(digests)] : [],
  });
}

/** The documents are left out if their folder would take the place of a link, a submodule or a file of the project's. */
async function withDocuments(repository: Repository, tree: string, files: Record<string, string>) {
  const edited = await repository.editTree(tree, files);
  const changed = (await repository.diffStat(tree, edited)).files;
  return changed.every(({ path }) => Object.hasOwn(files, path)) ? edited : tree;
}

/** Whether the head holds anything but documents and packages that greenbranch put there itself. */
export async function hasChange(context: Context, { repository }: Workspace): Promise<boolean> {
  const documents = context.latest(Documents) ?? {};
  const differsFrom = async (from: string) => {
    const { files } = await repository.diffStat(from, headOf(context).commit);
    return files.some(({ path }) => !Object.hasOwn(documents, path));
  };
  const bareTree = context.latest(Provisioned)?.bareTree;
  return (await differsFrom(context.input.base.commit)) && (!bareTree || (await differsFrom(bareTree)));
}
