import { z } from "zod";
import type { Place } from "./place.ts";

const PullRequest = z.object({
  url: z.string(),
  state: z.string().default("OPEN"),
  headRefOid: z.string().optional(),
  isCrossRepository: z.boolean().optional(),
});
type PullRequest = z.infer<typeof PullRequest>;

export interface Draft {
  readonly base: string;
  readonly title: string;
  readonly body: string;
}

/** Those from a branch of this repository, whether open, closed or merged. A fork may use the same name. */
export async function pullRequestsFrom(place: Place, branch: string): Promise<PullRequest[]> {
  const fields = Object.keys(PullRequest.shape).join(",");
  const answer = await gh(place, "list pull requests", [
    "pr",
    "list",
    "--head",
    branch,
    "--state",
    "all",
    "--json",
    fields,
  ]);
  return z
    .array(PullRequest)
    .parse(JSON.parse(answer))
    .filter(({ isCrossRepository }) => !isCrossRepository);
}

/** Gives the URL. */
export async function createPullRequest(place: Place, branch: string, { base, title, body }: Draft) {
  const args = ["pr", "create", "--head", branch, "--base", base, "--title", title, "--body-file", "-"];
  return (await gh(place, "open the pull request", args, body)).trim();
}

/** The title stays, since a person may have improved it. */
export async function updatePullRequest(place: Place, url: string, { base, body }: Draft): Promise<void> {
  await gh(place, `update ${url}`, ["pr", "edit", url, "--base", base, "--body-file", "-"], body);
}

async function gh({ repository, env }: Place, purpose: string, args: readonly string[], input?: string) {
  return (await import("../plans/gh.ts")).gh(purpose, args, { cwd: repository.root, env }, input);
}
