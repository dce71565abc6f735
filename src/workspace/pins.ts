import type { Git } from "./git.ts";
import { pushRefs, remoteRefs } from "./remotes.ts";

/** A ref that keeps one commit for a run's sake. */
export interface Pin {
  readonly ref: string;
  readonly commit: string;
  readonly committedAt: number;
}

export async function pinsOf(git: Git, runId: string): Promise<Pin[]> {
  const format = "--format=%(refname) %(objectname) %(committerdate:unix)";
  const lines = await git.lines(["for-each-ref", format, `refs/greenbranch/*/${runId}/*`]);
  return lines.map((line) => {
    const [ref = "", commit = "", seconds] = line.split(" ");
    return { ref, commit, committedAt: Number(seconds) * 1000 };
  });
}

/** A run's latest work. Commit times are whole seconds, so there can be several. */
export function newestOf(pins: readonly Pin[]): Pin[] {
  const newestAt = Math.max(...pins.map(({ committedAt }) => committedAt));
  return pins.filter(({ committedAt }) => committedAt === newestAt);
}

export async function dropPin(git: Git, { ref }: Pin, remote?: string | null): Promise<void> {
  if (remote && (await remoteRefs(git, remote, ref)).has(ref)) await pushRefs(git, remote, [`:${ref}`]);
  await git.output(["update-ref", "-d", ref]);
}

/** Whether a run was the last to move the branch. Once the reflog has expired, nothing says so. */
export async function wasMovedByRun(git: Git, branch: string): Promise<boolean> {
  const lastEntry = ["reflog", "show", "-1", "--format=%gs", `refs/heads/${branch}`, "--"];
  return (await git.lineIfAny(lastEntry)) === "greenbranch";
}
