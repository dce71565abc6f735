import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { z } from "zod";
import { messageOf, SetupError } from "../core/errors.ts";
import type { RunState } from "../core/state.ts";
import { parseInput, type Workflow } from "../core/workflow.ts";
import { isAssignment } from "../steps/assignment.ts";
import { checkStorable, continueInputRun, submitInput } from "./inputs.ts";
import { isTaskRun, workflowIn } from "./lookup.ts";
import { isPilotRun } from "./pilot-summary.ts";
import type { Project } from "./project.ts";
import { checkRetryOrFresh, type SubmitOptions, submitTask } from "./submit.ts";

export interface RunRequest extends SubmitOptions {
  /** JSON, or `@` and the name of a file that holds it. */
  readonly input?: string;
}

/** What `run` does with its words: a task, the id of a run, or a workflow with an input of its own. */
export async function submitRun(
  project: Project,
  text: string | undefined,
  request: RunRequest,
): Promise<RunState> {
  const { workflow: name, input, fresh } = request;
  checkRetryOrFresh(request);
  if (text === undefined) {
    if (name === undefined) throw new SetupError("Name a task, or a workflow with --workflow.");
    return submitKeyed(project, name, input === undefined ? {} : await readInput(project, input), request);
  }
  if (input !== undefined) throw new SetupError("Give a task or --input, not both.");

  const run = await project.engine.find(text);
  if (isPilotRun(run))
    throw new SetupError(
      `${run.id} is a pilot. Continue it with \`greenbranch pilot\`, which also takes --retry.`,
    );
  if (run && !isTaskRun(run)) {
    if (!fresh) return continueInputRun(project, run, request);
    throw new SetupError("To start over, repeat the command that started this run, with --fresh.");
  }
  if (name !== undefined && !takesTask(workflowIn(project, name))) {
    throw new SetupError(`The workflow "${name}" takes no task. Run it with --workflow and --input alone.`);
  }
  return submitTask(project, text, request);
}

/** The input is the key, so repeating the command joins its run, as it does for a task. */
async function submitKeyed(
  project: Project,
  name: string,
  input: unknown,
  request: RunRequest,
): Promise<RunState> {
  // Before the schema sees it, since a schema's complaint may quote the value.
  await checkStorable(project, input);
  const key = JSON.stringify(parseInput(workflowIn(project, name), input) ?? null);
  return submitInput(project, name, input, { ...request, key });
}

async function readInput({ cwd }: Project, argument: string): Promise<unknown> {
  const file = argument.startsWith("@") ? argument.slice(1) : undefined;
  try {
    const bytes = file === undefined ? Buffer.from(argument) : await readFile(resolve(cwd, file));
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    const hint = file === undefined ? ` Give JSON, such as '{"name":"value"}', or @file.` : "";
    throw new SetupError(`${file ?? "--input"} cannot be read as JSON: ${messageOf(error)}.${hint}`);
  }
}

/** A schema that is not meant for a task refuses one, or strips it bare. */
function takesTask(workflow: Workflow): boolean {
  try {
    return isAssignment(workflow.input.parse({ task: {}, settings: {}, base: {}, branch: "" }));
  } catch (error) {
    return !(error instanceof z.core.$ZodError);
  }
}
