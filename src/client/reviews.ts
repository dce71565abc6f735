import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import type { RunState } from "../core/state.ts";
import type { ArtifactSource } from "../steps/artifacts/send.ts";
import { agentNamed, crewSettings, misspellings } from "../steps/crew.ts";
import { completePanel, type Panel, Voted } from "../steps/review/ballot.ts";
import { Revised, type Revision, reviewWorkflow } from "../steps/review/workflow.ts";
import { advance, type CollaborationOptions, isStuck, letGoOn, runsWhere } from "./collaboration/advance.ts";
import {
  currentCommit,
  forkPoint,
  type Intake,
  intakeOf,
  name,
  noteLeftOut,
  refuseUnstored,
  texts,
} from "./collaboration/intake.ts";
import {
  checkVote,
  closed,
  isPolling,
  type ReviewView,
  standaloneReview,
  viewReview,
} from "./collaboration/review-view.ts";
import { saveArtifacts } from "./collaboration/save.ts";
import { type FollowOptions, followRun } from "./follow.ts";
import { findRun } from "./lookup.ts";
import { type Project, withTodaysConfig } from "./project.ts";

const POLL_MS = 150;
const MAX_FILES_NAMED = 200;

/** What to review: the artifacts or, without any, the current commit. */
export interface Work {
  readonly artifacts?: readonly ArtifactSource[];
  readonly notes?: string;
}

export interface ReviewRequest extends Panel, Work {
  readonly from: string;
  readonly subject: string;
}

export interface Feedback {
  readonly approval: boolean;
  readonly feedback?: string;
  readonly suggestions?: readonly string[];
  /** The version that the reviewer saw. The vote is refused if the work has changed since. */
  readonly version?: string;
}

const requestSchema = z.strictObject({
  from: name,
  subject: z.string().trim().min(1, "must not be empty"),
  reviewers: z.array(name).min(1, "must name a reviewer").max(100),
  minApprovals: z.number().optional(),
  criteria: texts,
  blocking: z.boolean().optional(),
});

const feedbackSchema = z.strictObject({
  approval: z.boolean(),
  feedback: z.string().default(""),
  suggestions: texts,
});

/** Votes on a piece of work. `id` names a review, or a run with a review step. Only `run`, or a worker, calls a model. */
export class Reviews {
  readonly #project: Project;
  readonly #options: CollaborationOptions;

  constructor(project: Project, options: CollaborationOptions = {}) {
    this.#project = project;
    this.#options = options;
  }

  async request({ artifacts, notes, ...request }: ReviewRequest): Promise<ReviewView> {
    const settings = await this.#settings();
    const intake = await intakeOf(this.#project, settings);
    const { from, subject, ...given } = intake.parse(requestSchema, request);
    const panel = completePanel(given);
    for (const hint of misspellings(settings, panel.reviewers)) this.#project.note(hint);
    const revision = await this.#revision(intake, settings, panel, { artifacts, notes });
    const options = { title: subject, maxCostUsd: settings.limits.maxCostUsd };
    const input = { from, subject, panel, revision, settings };
    return this.#settle(await this.#project.engine.start(reviewWorkflow, input, options));
  }

  async submit(id: string, reviewer: string, { version, ...feedback }: Feedback): Promise<ReviewView> {
    const { engine, user } = this.#project;
    const ballot = await this.get(id);
    const intake = await intakeOf(this.#project, await this.#settings());
    const vote = { reviewer, ...intake.parse(feedbackSchema, feedback), version: ballot.version };
    const saw = { round: ballot.round, version: version ?? ballot.version };
    const check = (state: RunState) => checkVote(viewReview(state), saw, reviewer);
    return this.#settle(await engine.signal(ballot.id, user, Voted({ round: ballot.round, vote }), check));
  }

  /** Puts a new version to the vote while the review is pending. Votes on the old one no longer count. */
  async revise(id: string, work: Work): Promise<ReviewView> {
    const { engine, user } = this.#project;
    const run = await this.#find(id);
    const { settings, panel } = this.#standalone(run).input;
    const revision = await this.#revision(await intakeOf(this.#project, settings), settings, panel, work);
    const check = (state: RunState) => {
      const review = viewReview(state);
      if (review.status !== "pending") throw closed(review);
    };
    return this.#settle(await engine.signal(run.id, user, Revised(revision), check));
  }

  /** Gets the models' votes in this process. A review that a worker gave up on goes on with today's config. */
  async run(id: string, options?: FollowOptions): Promise<ReviewView> {
    const { engine, user } = this.#project;
    let run = await this.#find(id);
    const { input } = this.#standalone(run);
    if (isStuck(run)) {
      const settings = await this.#settings();
      run = await engine.retry(run.id, user, {
        input: { ...input, settings },
        maxCostUsd: settings.limits.maxCostUsd,
      });
    }
    await followRun(this.#project, run, options);
    return this.get(id);
  }

  /** Resolves when the review is decided, and at once if it is advisory. */
  async wait(id: string, signal?: AbortSignal): Promise<ReviewView> {
    for (;;) {
      const review = await this.get(id);
      if (review.awaiting.length === 0 || !review.blocking) return review;
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  async get(id: string): Promise<ReviewView> {
    return viewReview(await this.#find(id));
  }

  /** Those that are open to votes. */
  async pending(): Promise<ReviewView[]> {
    const runs = await runsWhere(
      this.#project.engine,
      ({ workflow, ended, status, reason }) =>
        !ended || (workflow === reviewWorkflow.name && status !== "passed" && reason?.code !== "rejected"),
    );
    return runs
      .filter((run) => standaloneReview(run) ?? isPolling(run))
      .map(viewReview)
      .filter(({ awaiting }) => awaiting.length > 0);
  }

  /** Those that wait for a person. */
  async waiting(): Promise<ReviewView[]> {
    return (await this.pending()).filter(({ awaiting, models }) => awaiting.length > models.length);
  }

  /** Writes out the artifacts under review. */
  async save(id: string, folder: string): Promise<string[]> {
    return saveArtifacts(this.#project, (await this.get(id)).artifacts, folder);
  }

  async #settings(): Promise<Settings> {
    const { config, env } = await withTodaysConfig(this.#project);
    return crewSettings(config, env);
  }

  async #revision(intake: Intake, settings: Settings, { reviewers }: Panel, work: Work): Promise<Revision> {
    const hasModels = reviewers.some((reviewer) => agentNamed(settings, reviewer));
    const artifacts = await intake.send(work.artifacts);
    if (hasModels) refuseUnstored(artifacts, "the models");
    if (artifacts.length === 0) await noteLeftOut(this.#project, []);
    const commit = await currentCommit(this.#project, settings, hasModels);
    return {
      notes: intake.parse(z.string(), work.notes ?? ""),
      artifacts,
      commit,
      changed: hasModels && artifacts.length === 0 ? await this.#changedBy(commit) : [],
    };
  }

  async #changedBy(commit: string): Promise<string[]> {
    const { files } = await this.#project.repository.diffStat(await forkPoint(this.#project, commit), commit);
    return files.slice(0, MAX_FILES_NAMED).map(({ path }) => path);
  }

  async #find(id: string): Promise<RunState> {
    const run = await findRun(this.#project, id);
    if (run) return run;
    throw new SetupError(
      `There is no review ${id}. \`greenbranch review status\` lists those that are pending.`,
    );
  }

  #standalone(run: RunState) {
    const review = standaloneReview(run);
    if (review) return review;
    throw new SetupError(`${run.id} is a run of "${run.workflow}", which conducts its own reviews.`);
  }

  /** Gives the review as the act left it, since a run that goes on may open another. */
  async #settle(run: RunState): Promise<ReviewView> {
    const project = this.#project;
    const review = viewReview(run);
    if (isStuck(run)) await project.engine.retry(run.id, project.user);
    if (!standaloneReview(run)) {
      await letGoOn(project, run, this.#options);
      return review;
    }
    await advance(project, run.id, ["default"]);
    return this.get(run.id);
  }
}
