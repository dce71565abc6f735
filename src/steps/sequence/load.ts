import { readYaml } from "../../config/load.ts";
import { SetupError } from "../../core/errors.ts";
import type { Workflow } from "../../core/workflow.ts";
import { type Sequence, type SequenceDefinition, sequenceSchema } from "./definition.ts";
import { sequenceOnFiles } from "./on-files.ts";
import { sequenceOnTask } from "./on-task.ts";

/** A list of agents, with what each requires and creates, as a workflow. */
export function sequence(definition: SequenceDefinition): Workflow {
  const { data, error } = sequenceSchema.safeParse(definition);
  if (data) return workflowOf(data);
  const problems = error.issues.map(({ path, message }) => `\n${path.join(".")} ${message}.`);
  throw new SetupError(`The sequence "${definition.name}" is not valid:${problems.join("")}`);
}

/** As `sequence`, from a YAML file. */
export async function loadSequence(path: string): Promise<Workflow> {
  return workflowOf(await readYaml(".", path, sequenceSchema));
}

function workflowOf(definition: Sequence): Workflow {
  return definition.task ? sequenceOnTask(definition) : sequenceOnFiles(definition);
}
