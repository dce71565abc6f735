import type { Settings } from "../../config/settings.ts";
import { branchWorkflowName } from "../../core/catalogue.ts";
import type { StepContext } from "../../core/context.ts";
import { defineFact } from "../../core/facts.ts";
import { block, type Halt, wait, type Wait } from "../../core/results.ts";
import { sections } from "../briefing.ts";
import { agentNamed, misspellings } from "../crew.ts";
import { message, replyTo, response, Sent } from "../messages.ts";
import { type Ballot, BallotOpened, type Count, countVotes, reviewerChild } from "./ballot.ts";
import { type Brief, reviewer } from "./reviewer.ts";

type Context = StepContext<{ readonly settings: Settings }>;

/** The round, and the count of the run's retries, that the models have been asked under. */
const ModelsAsked = defineFact<string>("review.asked");

/** The `branches` of a step that polls. */
export const panelBranches = { reviewer };

/** Puts a ballot to its reviewers, the models all at once, and gives the count as soon as it decides. */
export async function poll(
  context: Context,
  ballot: Ballot,
  brief: () => Promise<Brief>,
): Promise<Count | Wait | Halt> {
  // Counted before any write, so that signals and children are of one moment. Later news wakes the step again.
  const count = countVotes(ballot, context, context.children);
  const { status, votes, awaiting } = count;
  await open(context, ballot);
  await askModels(context, ballot, awaiting, brief);
  await recordVotes(context, ballot, votes);
  await dismiss(context, ballot, awaiting);
  return status === "pending" ? waitFor(context, ballot, awaiting) : count;
}

async function open(context: Context, ballot: Ballot): Promise<void> {
  const earlier = context.recorded(BallotOpened).at(-1);
  if (earlier?.round === ballot.round) return;
  if (earlier) await dismiss(context, earlier, []);
  const requests = ballot.reviewers.map((name) => Sent(requestTo(context, ballot, name)));
  await context.record(BallotOpened(ballot), ...requests);
}

async function askModels(
  context: Context,
  ballot: Ballot,
  awaiting: readonly string[],
  brief: () => Promise<Brief>,
): Promise<void> {
  const { children, input, retries } = context;
  const models = awaiting.filter((name) => agentNamed(input.settings, name));
  const occasion = `${ballot.round}.${retries}`;
  if (models.length === 0 || context.recorded(ModelsAsked).includes(occasion)) return;

  const workflow = branchWorkflowName(context.workflow, context.step, "reviewer");
  const given = await brief();
  for (const name of models) {
    const [child, childInput] = [reviewerChild(ballot, name), { ...given, ballot, reviewer: name }];
    const halted = (children.get(child)?.status ?? "running") !== "running";
    if (halted) await children.retry(child, { input: childInput });
    else await children.start(child, { workflow, input: childInput });
  }
  await context.record(ModelsAsked(occasion));
}

async function recordVotes(context: Context, ballot: Ballot, votes: Count["votes"]): Promise<void> {
  const answered = context.recorded(Sent).filter(({ type }) => type === "response");
  const replies = votes
    .map((vote) => replyTo(requestTo(context, ballot, vote.reviewer), response("success", vote)))
    .filter((reply) => !answered.some(({ correlationId }) => correlationId === reply.correlationId));
  if (replies.length > 0) await context.record(...replies.map(Sent));
}

/** Stops the models whose votes no longer count, so that they spend no more. */
async function dismiss({ children }: Context, ballot: Ballot, awaiting: readonly string[]): Promise<void> {
  for (const name of ballot.reviewers.filter((each) => !awaiting.includes(each))) {
    const child = reviewerChild(ballot, name);
    if (children.get(child)?.status === "running") await children.cancel(child);
  }
}

function waitFor(
  { children, runId, input }: Context,
  ballot: Ballot,
  awaiting: readonly string[],
): Wait | Halt {
  const standing = awaiting.map((name) => ({ name, child: children.get(reviewerChild(ballot, name)) }));
  const why = `The review waits for ${awaiting.join(", ")}.`;
  // A model that ended since the count has a vote that the next pass will see.
  if (standing.some(({ child }) => child?.status === "running" || child?.status === "passed"))
    return wait(why);

  const [reason] = standing.flatMap(({ child }) => child?.reason ?? []);
  if (reason) {
    const troubles = standing.flatMap(({ name, child }) =>
      child?.reason ? `${name} could not vote: ${child.reason.message}` : [],
    );
    return block(reason.code, troubles.join("\n\n"));
  }
  const how = `To vote: greenbranch review submit ${runId} --agent NAME --approve (or --reject)`;
  return wait(sections(`${why} ${how}`, ...misspellings(input.settings, awaiting)), { needs: "approval" });
}

function requestTo({ runId }: Context, ballot: Ballot, recipient: string) {
  const { from: sender, subject, criteria, version, artifacts, round } = ballot;
  const payload = { subject, criteria, version, artifacts };
  return message({ sender, recipient, payload, correlationId: `${runId}/${round}/${recipient}` });
}
