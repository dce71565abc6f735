import type { RunView, StepContext } from "../../core/context.ts";
import { type Step, step } from "../../core/step.ts";
import type { PromptView } from "../agent.ts";
import type { Assignment } from "../assignment.ts";
import { describeTask, projectBriefing, sections } from "../briefing.ts";
import { agentNamed } from "../crew.ts";
import { Rejected } from "../facts.ts";
import { headOf, obtainHead } from "../head.ts";
import { workspaceOf } from "../host.ts";
import { type Ballot, completePanel, type Count, countVotes, objectionsOf, type Panel } from "./ballot.ts";
import { panelBranches, poll } from "./poll.ts";
import type { Brief } from "./reviewer.ts";

export interface ReviewOptions<Needs> {
  /** With no reviewers, the step approves at once. */
  readonly panel: Panel | ((run: RunView<Assignment, Needs>) => Panel);
  /** Standing instructions for the models on the panel. */
  readonly instructions?: string;
  /** Follows the task in each model's first message. */
  readonly prompt: (run: PromptView<Needs>) => string | Promise<string>;
}

/**
 * Puts the head commit to a vote, and records a rejection as `Rejected`.
 * An advisory review hears its models, waits for no person, and always ends as `approved`.
 */
export function review<Needs = unknown>(
  options: ReviewOptions<Needs>,
): Step<Assignment, Needs, "approved" | "rejected", Count> {
  return step<Assignment, Needs, "approved" | "rejected", Count>({
    kind: "review",
    branches: panelBranches,
    async run(context) {
      const panel = typeof options.panel === "function" ? options.panel(context) : options.panel;
      if (panel.reviewers.length === 0) {
        return { outcome: "approved", output: { status: "approved", votes: [], awaiting: [] } };
      }
      const { commit, iteration } = headOf(context);
      const { task, settings } = context.input;
      const ballot: Ballot = {
        ...completePanel(panel),
        from: "executor",
        subject: `${task.id}: ${task.title}`,
        round: context.visitId,
        version: commit,
        artifacts: [],
      };

      const count = await poll(context, ballot, () => briefOf(context, options));
      if ("kind" in count) {
        const modelsAtWork = count.kind === "wait" && !count.needs;
        if (ballot.blocking || modelsAtWork) return count;
        return { outcome: "approved", output: countVotes(ballot, context, context.children) };
      }
      if (count.status === "approved" || !ballot.blocking) return { outcome: "approved", output: count };
      const byPerson = count.votes.some(
        ({ approval, reviewer }) => !approval && !agentNamed(settings, reviewer),
      );
      return {
        outcome: "rejected",
        output: count,
        facts: [Rejected({ ...objectionsOf(count), iteration, byPerson })],
      };
    },
  });
}

async function briefOf<Needs>(
  context: StepContext<Assignment, Needs>,
  { instructions, prompt }: ReviewOptions<Needs>,
): Promise<Brief> {
  const { task, settings, base } = context.input;
  const workspace = await workspaceOf(context);
  const { repository } = workspace;
  const { commit } = await obtainHead(context, workspace);
  return {
    settings,
    commit,
    base: base.commit,
    system: workspace.redact(sections(instructions, await projectBriefing(repository, context.input))),
    prompt: workspace.redact(
      sections(describeTask(task), await prompt({ ...context, repository, head: commit })),
    ),
  };
}
