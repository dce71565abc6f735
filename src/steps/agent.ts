import type { z } from "zod";
import { Snapshot } from "../agents/facts.ts";
import type { RunView, StepContext } from "../core/context.ts";
import { SetupError } from "../core/errors.ts";
import type { Fact } from "../core/facts.ts";
import type { Halt } from "../core/results.ts";
import { type Step, step } from "../core/step.ts";
import type { Repository } from "../workspace/types.ts";
import { type Assignment, isAssignment } from "./assignment.ts";
import { describeTask, projectBriefing, sections } from "./briefing.ts";
import { commitEdits, type Edits, provision } from "./edits.ts";
import { Ground, Head } from "./facts.ts";
import { Host, requireAgent, workspaceOf } from "./host.ts";
import { type AgentResponse, openRequest, replyTo, response, Sent } from "./messages.ts";

/** A run as a prompt sees it. */
export interface PromptView<Needs = unknown, Input = Assignment> extends RunView<Input, Needs> {
  readonly repository: Repository;
  /** The commit that the agent will work on. */
  readonly head: string;
}

export interface AgentOptions<Needs, Outcome extends string, Output, Input = Assignment> {
  /** The role's standing instructions. The project's gates, rules and files are added to them. */
  readonly instructions?: string;
  /** The first message. It follows the task, if the run has one. */
  readonly prompt: (run: PromptView<Needs, Input>) => string | Promise<string>;
  /** The parameters of `finish`. */
  readonly output: z.ZodType<Output> | ((run: RunView<Input, Needs>) => z.ZodType<Output>);
  /** Lets the agent change a task's files. Each visit is then an iteration, and ends in a commit. */
  readonly edits?: Input extends Assignment ? true | Edits<RunView<Assignment, Needs>> : never;
  readonly facts?: (output: Output, run: RunView<Input, Needs>) => readonly Fact[];
  /** Default: `ok`. After a halt, a retry asks the agent afresh. */
  readonly outcome?: (output: Output, run: RunView<Input, Needs>) => Outcome | Halt;
}

/** One conversation with the agent that the config names `role`, resumed at its last turn after any crash. */
export function agent<Output, Needs = unknown, const Outcome extends string = "ok", Input = Assignment>(
  role: string,
  options: AgentOptions<Needs, Outcome, Output, Input>,
): Step<NoInfer<Input>, Needs, NoInfer<Outcome>, Output>;
export function agent(role: string, options: AgentOptions<unknown, string, unknown>): Step<Assignment> {
  const edits = options.edits === true ? {} : options.edits;
  return step({
    kind: edits ? "editor" : "agent",
    role,
    queue: "agent",
    async run(context: StepContext<Assignment>) {
      const { input } = context;
      const ground = groundOf(context);
      const { settings, base } = ground;
      const configured = requireAgent(settings.agents, role);
      const [{ converse }, workspace] = await Promise.all([
        import("../agents/converse.ts"),
        workspaceOf(context, ground),
      ]);
      const { repository } = workspace;
      const head = context.latest(Head)?.commit ?? base.commit;
      await workspace.obtain(head);
      const request = await openRequest(context, () => ({
        sender: context.workflow,
        recipient: role,
        payload: { step: context.step, commit: head },
      }));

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
          system: sections(options.instructions, await projectBriefing(repository, ground)),
          user: sections(
            isAssignment(input) && describeTask(input.task),
            await options.prompt({ ...context, repository, head }),
          ),
        }),
      });

      if (result.kind === "wait") return result;
      // Work that is cut short goes on the branch too, where a person can see it and carry it on.
      const tree = result.kind === "finished" ? result.tree : context.recorded(Snapshot).at(-1)?.tree;
      if (edits && tree) await commitEdits(context, workspace, edits, tree);
      if (result.kind === "halt") {
        await context.record(Sent(replyTo(request, responseOf(result, null))));
        return result;
      }

      const { output } = result;
      const outcome = options.outcome?.(output, context) ?? "ok";
      const facts = [
        ...(options.facts?.(output, context) ?? []),
        Sent(replyTo(request, responseOf(outcome, output))),
      ];
      if (typeof outcome === "string") return { outcome, output, facts };
      await context.record(...facts);
      return { ...outcome, afresh: true };
    },
  });
}

function groundOf(run: RunView): Ground {
  const ground = isAssignment(run.input) ? run.input : run.latest(Ground);
  if (ground) return ground;
  throw new SetupError(
    "This run was started without settings for its agents. Start it with `greenbranch run --workflow` or a client's `start`.",
  );
}

function responseOf(outcome: string | Halt, output: unknown): AgentResponse {
  if (typeof outcome !== "string") return response("failed", output, { errors: [outcome.reason.message] });
  const status = outcome === "partial" || outcome === "failed" ? outcome : "success";
  return response(status, output, { metadata: { outcome } });
}
