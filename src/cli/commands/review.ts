import { type Command, Option } from "commander";
import type { ReviewView } from "../../client/collaboration/review-view.ts";
import type { ReviewRequest, Reviews } from "../../client/reviews.ts";
import { SetupError } from "../../core/errors.ts";
import { type Cli, exitCodes } from "../cli.ts";
import { type ArtifactFlags, printFiles, showingProgress, withArtifacts, workOf } from "../collaboration.ts";
import { positiveInteger } from "../options.ts";

interface RequestFlags extends Omit<ReviewRequest, "artifacts" | "blocking">, ArtifactFlags {
  readonly advisory?: boolean;
  readonly run?: boolean;
}

interface SubmitFlags {
  readonly agent: string;
  readonly approve?: boolean;
  readonly reject?: boolean;
  readonly feedback?: string;
  readonly suggestions?: string[];
  readonly saw?: string;
}

const views = () => import("../views/collaboration.ts");

export function addReview(program: Command, cli: Cli): void {
  const review = program.command("review").description("put work to the vote of models and people");

  withArtifacts(review.command("request"))
    .description("open a review of the artifacts, or of the current commit; this calls no model")
    .requiredOption("--from <name>", "who asks")
    .requiredOption("--reviewers <names...>", "agents of the config, or people", addNames)
    .requiredOption("--subject <text>", "what it is about")
    .option("--min-approvals <n>", "how many must approve (default: all)", positiveInteger)
    .option("--criteria <texts...>", "what to judge it by")
    .option("--advisory", "let a rejection stop nothing")
    .option("--run", "get the models' votes now")
    .action((flags: RequestFlags) =>
      show(cli, "running", async (reviews) => {
        const { advisory, run, artifactVersion: _, ...request } = flags;
        const made = await reviews.request({ ...request, ...workOf(flags), blocking: !advisory });
        return run ? askModels(cli, reviews, made.id) : made;
      }),
    );

  review
    .command("submit <id>")
    .description("vote on a review, or on a run that waits for one")
    .requiredOption("--agent <name>", "who is voting")
    .addOption(new Option("--approve", "vote for it").conflicts("reject"))
    .option("--reject", "vote against it")
    .option("--feedback <text>", "why")
    .option("--suggestions <texts...>", "improvements that need not hold it up")
    .option("--saw <version>", "refuse the vote if the work is no longer at this version")
    .action((id: string, { agent, approve = false, reject, feedback, suggestions, saw }: SubmitFlags) => {
      if (!approve && !reject) throw new SetupError("Say how you vote, with --approve or --reject.");
      const vote = { approval: approve, feedback, suggestions, version: saw };
      return show(cli, "running", (reviews) => reviews.submit(id, agent, vote));
    });

  withArtifacts(review.command("revise <id>"))
    .description("put a new version to the vote, which voids the votes so far")
    .action((id: string, flags: ArtifactFlags) =>
      show(cli, "running", (reviews) => reviews.revise(id, workOf(flags))),
    );

  review
    .command("run <id>")
    .description("get the votes of a review's models here")
    .action((id: string) => show(cli, "running", (reviews) => askModels(cli, reviews, id)));

  review
    .command("wait <id>")
    .description("wait for a blocking review; fails if it is rejected")
    .action((id: string) => show(cli, "reading", async (reviews) => exitBy(cli, await reviews.wait(id))));

  review
    .command("status [id]")
    .description("show a review, or list those that are pending")
    .action(async (id: string | undefined) => {
      if (id !== undefined) return show(cli, "reading", (reviews) => reviews.get(id));
      const pending = await using(cli, "reading", (reviews) => reviews.pending());
      const { listReviews } = await views();
      cli.print(pending, () => listReviews(pending));
    });

  review
    .command("files <id>")
    .description("write out the artifacts under review")
    .requiredOption("--out <folder>", "where to write them")
    .action(async (id: string, { out }: { out: string }) =>
      printFiles(cli, await using(cli, "reading", (reviews) => reviews.save(id, out))),
    );
}

async function using<Value>(cli: Cli, how: "reading" | "running", use: (reviews: Reviews) => Promise<Value>) {
  const { Reviews } = await import("../../client/reviews.ts");
  return cli[how]((project) => use(new Reviews(project, { background: true })));
}

async function show(cli: Cli, how: "reading" | "running", use: (reviews: Reviews) => Promise<ReviewView>) {
  const [review, { describeReview }] = await Promise.all([using(cli, how, use), views()]);
  cli.print(review, () => describeReview(review));
}

async function askModels(cli: Cli, reviews: Reviews, id: string): Promise<ReviewView> {
  return exitBy(cli, await reviews.run(id, await showingProgress(cli)));
}

function exitBy(cli: Cli, review: ReviewView): ReviewView {
  const codes = { approved: exitCodes.passed, rejected: exitCodes.failed, pending: exitCodes.blocked };
  if (review.blocking) cli.exitCode = codes[review.status];
  if (cli.interrupted) cli.exitCode = exitCodes.interrupted;
  return review;
}

/** Names may be parted by commas as well as spaces. */
function addNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").filter((name) => name.trim() !== "")];
}
