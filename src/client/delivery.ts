import { SetupError } from "../core/errors.ts";
import { isAsking, type RunState, statusOf } from "../core/state.ts";
import { greenWorkOf } from "../steps/starting-point.ts";
import { DeliveryAsked, type Destination, destinationOf } from "./delivery-facts.ts";
import { pullRequestsFrom } from "./github.ts";
import { isPilotRun } from "./pilot-summary.ts";
import type { Project } from "./project.ts";
import { baseOf } from "./settings.ts";

export function remoteOf({ config }: Project): string {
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
  const isReady = isPilotRun(run) ? isAsking(run) || run.outputs.tasks?.green.length : greenWorkOf(run);
  if (!isReady)
    throw new SetupError(
      `${run.id} is ${statusOf(run)}, and has no green branch to open a pull request for.`,
    );
  await checkDestination(project, "pr");
  return askDelivery(project, run, "pr");
}
