import type { z } from "zod";
import { Snapshot } from "../agents/facts.ts";
import type { RunView, StepContext } from "../core/context.ts";
import { SetupError } from "../core/errors.ts";
import type { Fact } from "../core/facts.ts";
import type { Halt } from "../core/results.ts";
import { type Step, step } from "../core/step.ts";
import type { Repository } from "../workspace/types.ts";
import type { Assignment } from "./assignment.ts";
import { describeTask, projectBriefing, sections } from "./briefing.ts";
import { commitEdits, type Edits, provision } from "./edits.ts";
import { obtainHead } from "./head.ts";
import { Host, workspaceOf } from "./host.ts";

/** A run as a prompt sees it. */
export interface PromptView<Needs = unknown> extends RunView<Assignment, Needs> {
  readonly repository: Repository;
  /** The commit that the agent will work on. */
  readonly head: string;
}

export interface AgentOptions<Needs, Outcome extends string, Output> {
  /** The role's standing instructions. The project's gates, rules and files are added to them. */
  readonly instructions?: string;
  /** Follows the task in the first message. */
  readonly prompt: (run: PromptView<Needs>) => string | Promise<string>;
  /** The parameters of `finish`. */
  readonly output: z.ZodType<Output> | ((run: RunView<Assignment, Needs>) => z.ZodType<Output>);
  /** Lets the agent change files. Each visit is then an iteration, and ends in a commit. */
  readonly edits?: true | Edits<RunView<Assignment, Needs>>;
  readonly facts?: (output: Output, run: RunView<Assignment, Needs>) => readonly Fact[];
  /** Default: `ok`. After a halt, a retry asks the agent afresh. */
  readonly outcome?: (output: Output, run: RunView<Assignment, Needs>) => Outcome | Halt;
}

/** One conversation with the agent that the config names `role`, resumed at its last turn after any crash. */
export function agent<Output, Needs = unknown, const Outcome extends string = "ok">(
  role: string,
  options: AgentOptions<Needs, Outcome, Output>,
): Step<Assignment, Needs, NoInfer<Outcome>, Output>;
export function agent(role: string, options: AgentOptions<unknown, string, unknown>): Step<Assignment> {
  const edits = options.edits === true ? {} : options.edits;
  return step({
    kind: edits ? "editor" : "agent",
    queue: "agent",
    async run(context: StepContext<Assignment>) {
      const { task, settings, base } = context.input;
      const configured = settings.agents[role];
      if (!configured)
        throw new SetupError(`No agent is named "${role}". Add it under "agents" in greenbranch.yaml.`);
      const [{ converse }, workspace] = await Promise.all([
        import("../agents/converse.ts"),
        workspaceOf(context),
      ]);
      const { repository } = workspace;
      const head = (await obtainHead(context, workspace)).commit;

      const result = await converse(context, {
        role,
        agent: configured,
        env: context.use(Host).env,
        workspace,
        base: base.commit,
        start: head,
        edits: edits !== undefined,
        output: typeof options.output === "function" ? options.output(context) : options.output,
        prepare: edits && provision(context, workspace, edits),
        prompt: async () => ({
          system: sections(options.instructions, await projectBriefing(repository, context.input)),
          user: sections(describeTask(task), await options.prompt({ ...context, repository, head })),
        }),
      });

      if (result.kind === "wait") return result;
      // Work that is cut short goes on the branch too, where a person can see it and carry it on.
      const tree = result.kind === "finished" ? result.tree : context.recorded(Snapshot).at(-1)?.tree;
      if (edits && tree) await commitEdits(context, workspace, edits, tree);
      if (result.kind === "halt") return result;

      const { output } = result;
      const facts = options.facts?.(output, context) ?? [];
      const outcome = options.outcome?.(output, context) ?? "ok";
      if (typeof outcome === "string") return { outcome, output, facts };
      await context.record(...facts);
      return { ...outcome, afresh: true };
    },
  });
}
