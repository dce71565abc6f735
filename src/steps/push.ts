import { Git } from "../workspace/git.ts";
import { remoteRefs } from "../workspace/remotes.ts";
import type { Head } from "./facts.ts";
import { wasHead } from "./head.ts";
import type { Host } from "./host.ts";

/** Brings a remote's branch up to the head, unless that would drop a commit that is not the run's. Safe to repeat. */
export async function pushHead({ repository, env }: Host, remote: string, branch: string, head: Head) {
  const ref = `refs/heads/${branch}`;
  const from = (await remoteRefs(new Git(repository.root, env), remote, ref)).get(ref) ?? null;
  if (from === head.commit) return "moved";
  const isHeld = async (commit: string) =>
    (await repository.resolve(commit)) !== undefined && repository.isAncestor(commit, head.commit);
  if (from !== null && !wasHead(head, from) && !(await isHeld(from))) return "diverged";
  return repository.pushBranch(remote, branch, { from, to: head.commit });
}

export function divergedOn(remote: string, branch: string): string {
  return `The branch ${branch} on ${remote} has commits that this run did not make, so it was left alone. Merge them into your ${branch}, then retry or rebase the run.`;
}
