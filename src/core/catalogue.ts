import { SetupError } from "./errors.ts";
import { assemble, done, type Workflow } from "./workflow.ts";

/** Workflows by name, with a one-step workflow for each branch of their steps. */
export type Catalogue = ReadonlyMap<string, Workflow>;

/** In a route, stands for every outcome that has no entry of its own. */
export const ANY_OUTCOME = "*";

export function catalogueOf(workflows: readonly Workflow[]): Catalogue {
  const catalogue = new Map<string, Workflow>();
  for (const workflow of workflows.flatMap(withBranches)) {
    if (catalogue.has(workflow.name)) throw new SetupError(`Two workflows are named "${workflow.name}".`);
    catalogue.set(workflow.name, workflow);
  }
  return catalogue;
}

export function workflowNamed(catalogue: Catalogue, name: string): Workflow {
  const workflow = catalogue.get(name);
  if (workflow) return workflow;
  const known = [...catalogue.keys()].filter((key) => !key.includes("/"));
  throw new SetupError(`There is no workflow "${name}". Choose from: ${known.join(", ")}.`);
}

export function branchWorkflowName(workflow: string, step: string, branch: string): string {
  return `${workflow}/${step}/${branch}`;
}

function withBranches(workflow: Workflow): Workflow[] {
  // Only the type checker stops a router from being passed for a workflow, and not everyone runs it.
  if ("unrouted" in workflow) {
    throw new SetupError(`Workflow "${workflow.name}" needs an .at(...) for: ${String(workflow.unrouted)}.`);
  }
  const branches = [...workflow.nodes].flatMap(([name, node]) =>
    Object.entries(node.step.branches ?? {}).map(([branch, step]) => ({
      ...assemble(
        branchWorkflowName(workflow.name, name, branch),
        { input: { parse: (parsedByParent) => parsedByParent }, start: branch },
        new Map([[branch, { step, next: { [ANY_OUTCOME]: done } }]]),
      ),
      shape: workflow.shape,
    })),
  );
  return [workflow, ...branches.flatMap(withBranches)];
}
