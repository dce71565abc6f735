import { isDeepStrictEqual } from "node:util";
import { messageOf, SetupError } from "../core/errors.ts";
import { latestIn, type RunState, statusOf, viewOf } from "../core/state.ts";
import { taskKey } from "../plans/ids.ts";
import type { Base } from "../steps/assignment.ts";
import { objectionToDelivery } from "../steps/deliver.ts";
import { Head } from "../steps/facts.ts";
import { workspaceOn } from "../steps/host.ts";
import { divergedOn, pushHead, wasHead } from "../steps/push.ts";
import { greenWorkOf } from "../steps/starting-point.ts";
import { Git } from "../workspace/git.ts";
import {
  Delivered,
  type Delivery,
  DeliveryAsked,
  deliveryOf,
  type Destination,
  destinationOf,
} from "./delivery-facts.ts";
import { createPullRequest, type PullRequest, pullRequestsFrom, updatePullRequest } from "./github.ts";
import { isTaskRun, type TaskRun } from "./lookup.ts";
import { isPilotRun } from "./pilot-summary.ts";
import type { Project } from "./project.ts";
import { pullRequestBody } from "./pull-request-body.ts";
import { baseOf } from "./settings.ts";
import { viewRun } from "./watch.ts";

interface Sent extends Delivery {
  readonly merged?: boolean;
}

function remoteOf({ config }: Project): string {
  return config.remote ?? "origin";
}

/** Refuses a missing remote, or a `gh` that is missing or not signed in. */
export async function checkDestination(project: Project, destination: Destination): Promise<void> {
  const remote = remoteOf(project);
  if (!project.config.remote && !(await project.repository.remoteUrl(remote))) {
    throw new SetupError(
      `There is no remote "${remote}" to push to. Add it, or set "remote" in greenbranch.yaml.`,
    );
  }
  if (destination === "pr") await pullRequestsFrom(project, (await baseOf(project)).name);
}

export async function askDelivery({ engine, user }: Project, run: RunState, destination: Destination) {
  const asked = destinationOf(run);
  return asked === destination || asked === "pr"
    ? run
    : engine.signal(run.id, user, DeliveryAsked(destination));
}

/** Asks for the pull request of a task that has passed, or for those of a pilot. Following the run opens it. */
export async function askPullRequest(project: Project, run: RunState): Promise<RunState> {
  const isReady = isPilotRun(run) ? run.outputs.tasks?.green.length && run.ending : greenWorkOf(run);
  if (!isReady)
    throw new SetupError(
      `${run.id} is ${statusOf(run)}, and has no green branch to open a pull request for.`,
    );
  await checkDestination(project, "pr");
  return askDelivery(project, run, "pr");
}

/**
 * Sends the work of runs that have passed, a prerequisite's before its dependent's. Safe to repeat.
 * How each try went is put on its run's journal, and never changes the run's verdict.
 */
export async function sendWork(
  project: Project,
  runIds: readonly string[],
  destination: Destination,
): Promise<void> {
  const courier = new Courier(project, destination);
  for (const runId of runIds) await courier.send(await project.engine.find(runId));
}

class Courier {
  readonly #project: Project;
  readonly #destination: Destination;
  readonly #remote: string;
  readonly #sent = new Map<string, Sent>();

  constructor(project: Project, destination: Destination) {
    this.#project = project;
    this.#destination = destination;
    this.#remote = remoteOf(project);
  }

  async send(run: RunState | undefined): Promise<Sent | undefined> {
    const head = run && latestIn(run, Head);
    if (!isTaskRun(run) || !head || statusOf(run) !== "passed") return undefined;
    const known = this.#sent.get(run.id);
    if (known) return known;

    const { engine, user } = this.#project;
    const before = deliveryOf(run) ?? { pushed: null, pullRequest: null, error: null };
    const progress: Progress = { ...before };
    const error = await this.#carry(run, head, progress).then(() => null, messageOf);
    const { merged, ...delivery } = { ...progress, error };
    if (!isDeepStrictEqual(delivery, before)) await engine.signal(run.id, user, Delivered(delivery));
    this.#sent.set(run.id, { ...delivery, merged });
    return this.#sent.get(run.id);
  }

  /** Notes in `progress` how far it got, in case it throws. */
  async #carry(run: TaskRun, head: Head, progress: Progress): Promise<void> {
    const { branch, base, settings } = run.input;
    const project = this.#project;
    const workspace = await workspaceOn(project, settings);
    // A workflow of the user's can pass without a `deliver` step.
    const objection = await objectionToDelivery({ ...viewOf(run), input: run.input }, workspace);
    if (objection) throw new Error(objection.reason.message);
    const find = async () =>
      (await pullRequestsFrom(project, branch)).find((request) => isOurs(request, head));
    const existing = this.#destination === "pr" ? await find() : undefined;
    if (existing && existing.state !== "OPEN") {
      Object.assign(progress, { pullRequest: existing.url, merged: existing.state === "MERGED" });
      if (progress.merged && existing.headRefOid === head.commit) return;
      throw new Error(
        `${existing.url} is ${existing.state.toLowerCase()}, so nothing was pushed and no second one was opened.`,
      );
    }

    const isCurrent = progress.pushed === head.commit && progress.error === null;
    if ((await pushHead(project, this.#remote, branch, head)) === "diverged") {
      throw new Error(divergedOn(this.#remote, branch));
    }
    progress.pushed = head.commit;
    if (this.#destination === "push") return;
    if (existing) progress.pullRequest = existing.url;
    if (existing && isCurrent) return;

    const draft = {
      base: await this.#targetOf(base),
      title: await new Git(project.repository.root, project.env).line([
        "show",
        "-s",
        "--no-show-signature",
        "--format=%s",
        head.commit,
      ]),
      body: workspace.redact(pullRequestBody(await viewRun(project.engine, run.id), run.input)),
    };
    if (existing) return updatePullRequest(project, existing.url, draft);
    progress.pullRequest = await createPullRequest(project, branch, draft).catch(async (error: unknown) => {
      // GitHub refuses a second open request from one branch, as when another command came first.
      const first = await find();
      if (!first) throw error;
      return first.url;
    });
  }

  /** The branch of the last prerequisite that is not merged yet, once each has a request of its own. */
  async #targetOf({ name, prerequisites }: Base): Promise<string> {
    let target = name.startsWith(`${this.#remote}/`) ? name.slice(this.#remote.length + 1) : name;
    for (const { taskId, branch, commit } of prerequisites) {
      const run = await this.#project.engine.latestOf(taskKey(taskId));
      if (greenWorkOf(run)?.commit !== commit) {
        throw new Error(
          `This work builds on a version of ${taskId} that is no longer its green one. Rebase it first.`,
        );
      }
      const sent = await this.send(run);
      if (sent?.error) throw new Error(`The request of ${taskId} must come first: ${sent.error}`);
      if (!sent?.merged) target = branch;
    }
    return target;
  }
}

type Progress = { -readonly [Field in keyof Sent]: Sent[Field] };

/** A branch's name can come back after its request was merged. */
function isOurs({ state, headRefOid = "" }: PullRequest, head: Head): boolean {
  return state === "OPEN" || wasHead(head, headRefOid);
}
