// `greenbranch/testing`. It works under any test runner.
import type { RunExport } from "../src/client/export.ts";
import type { Workflow } from "../src/index.ts";
import type { Question } from "../src/testing/model.ts";
import { openTestbed, type Testbed, type TestbedOptions } from "../src/testing/testbed.ts";
import { builtInWorkflows } from "../workflows/index.ts";

export { call, finish, type Question, type Script, type ToolCall, write } from "../src/testing/model.ts";
export type { Testbed, TestbedOptions };

/** For tests that act on a run, or look at its branch. Close it when done. */
export function testbed(options: TestbedOptions = {}): Promise<Testbed> {
  return openTestbed(options, builtInWorkflows);
}

/** Runs a workflow on an input, or on a task given as a sentence or an id, until it settles. */
export async function runWorkflow<Input>(
  workflow: Workflow<Input>,
  options: TestbedOptions & ({ readonly input: NoInfer<Input> } | { readonly task: string }),
): Promise<RunExport & { readonly questions: readonly Question[] }> {
  const { client, questions, close } = await testbed({
    ...options,
    workflows: [workflow, ...(options.workflows ?? [])],
  });
  try {
    const runId = await ("task" in options
      ? client.submit(options.task, { workflow: workflow.name })
      : client.start(workflow, options.input));
    await client.wait(runId);
    return { ...(await client.export(runId)), questions };
  } finally {
    await close();
  }
}
