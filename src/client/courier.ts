import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../core/errors.ts";
import { type RunState, viewOf } from "../core/state.ts";
import { taskKey } from "../plans/ids.ts";
import type { Base } from "../steps/assignment.ts";
import { objectionToDelivery } from "../steps/deliver.ts";
import { headOf, wasHead } from "../steps/head.ts";
import { workspaceOn } from "../steps/host.ts";
import { divergedOn, pushHead } from "../steps/push.ts";
import { greenWorkOf } from "../steps/starting-point.ts";
import { Git } from "../workspace/git.ts";
import { Delivered, type Delivery, deliveryOf, type Destination, destinationOf } from "./delivery-facts.ts";
import { askDelivery, remoteOf } from "./delivery.ts";
import { createPullRequest, type Draft, pullRequestsFrom, updatePullRequest } from "./github.ts";
import { isTaskRun, type TaskRun } from "./lookup.ts";
import type { Project } from "./project.ts";
import { pullRequestBody } from "./pull-request-body.ts";
import { viewRun } from "./watch.ts";

/** How far a try has got. */
type Progress = { -readonly [Field in keyof Delivery]: Delivery[Field] } & { merged?: boolean };

/**
 * Takes green work to the remote and to GitHub, from the machine that holds the user's credentials.
 * It looks at what is there before it acts, so any part is safe to repeat.
 */
export class Courier {
  readonly #project: Project;
  readonly #remote: string;
  readonly #sent = new Map<string, Progress>();

  constructor(project: Project) {
    this.#project = project;
    this.#remote = remoteOf(project);
  }

  /** How it went is put on the run's journal, and never changes the run's verdict. */
  async send(run: RunState | undefined, atLeast: Destination): Promise<Progress | undefined> {
    if (!isTaskRun(run) || !greenWorkOf(run)) return undefined;
    const { engine, user } = this.#project;
    const destination = destinationOf(await askDelivery(this.#project, run, atLeast));
    const key = `${run.id} ${destination}`;
    if (this.#sent.has(key)) return this.#sent.get(key);

    const before = deliveryOf(run) ?? { pushed: null, pullRequest: null, error: null };
    const progress: Progress = { ...before };
    progress.error = await this.#carry(run, destination === "pr", progress).then(() => null, messageOf);
    const { pushed, pullRequest, error } = progress;
    const after = { pushed, pullRequest, error };
    if (!isDeepStrictEqual(after, before)) await engine.signal(run.id, user, Delivered(after));
    this.#sent.set(key, progress);
    return progress;
  }

  async #carry(run: TaskRun, wantsRequest: boolean, progress: Progress): Promise<void> {
    const project = this.#project;
    const { branch, settings } = run.input;
    const view = { ...viewOf(run), input: run.input };
    const head = headOf(view);
    const workspace = await workspaceOn(project, settings);
    // A workflow of the user's can pass without a `deliver` step.
    const objection = await objectionToDelivery(view, workspace);
    if (objection) throw new Error(objection.reason.message);

    // A branch's name can come back after its request has ended.
    const ours = async () =>
      (await pullRequestsFrom(project, branch)).find(
        ({ state, headRefOid = "" }) => state === "OPEN" || wasHead(head, headRefOid),
      );
    const existing = wantsRequest ? await ours() : undefined;
    const isCurrent = progress.pushed === head.commit && progress.error === null;
    if (existing) progress.pullRequest = existing.url;
    if (existing && existing.state !== "OPEN") {
      progress.merged = existing.state === "MERGED";
      if (progress.merged && existing.headRefOid === head.commit) return;
      throw new Error(`${existing.url} is ${existing.state.toLowerCase()}, so nothing was pushed or opened.`);
    }

    const move = await pushHead(project, this.#remote, branch, head);
    if (move === "diverged") throw new Error(divergedOn(this.#remote, branch));
    progress.pushed = head.commit;
    if (!wantsRequest || (existing && isCurrent)) return;

    const draft: Draft = {
      base: await this.#targetOf(run.input.base),
      title: await subjectOf(project, head.commit),
      body: workspace.redact(pullRequestBody(await viewRun(project.engine, run.id), run.input)),
    };
    if (existing) return updatePullRequest(project, existing.url, draft);
    progress.pullRequest = await createPullRequest(project, branch, draft).catch(async (error: unknown) => {
      // GitHub refuses a second open request from one branch, as when another command came first.
      const first = await ours();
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
        throw new Error(`This work builds on an earlier version of ${taskId}. Rebase it first.`);
      }
      const sent = await this.send(run, "pr");
      if (sent?.merged) continue;
      if (sent?.error) throw new Error(`The request of ${taskId} must come first: ${sent.error}`);
      target = branch;
    }
    return target;
  }
}

function subjectOf({ repository, env }: Project, commit: string): Promise<string> {
  return new Git(repository.root, env).line([
    "show",
    "--no-patch",
    "--no-show-signature",
    "--format=%s",
    commit,
  ]);
}
