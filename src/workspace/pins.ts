import { resolveCommit } from "./branches.ts";
import { type Git, gitFailure } from "./git.ts";
import { fetchRefs, pushRefs, remoteRefs } from "./remotes.ts";

/** Each commit has a ref of its own that never moves, so a stale attempt cannot unpin its successor's work. */
const PINS = "refs/greenbranch/v1";

/** A ref that keeps one commit for a run's sake. */
export interface Pin {
  readonly ref: string;
  readonly commit: string;
  readonly committedAt: number;
}

export async function keep(git: Git, runId: string, commit: string, remote?: string | null): Promise<void> {
  const ref = `${PINS}/${runId}/${commit}`;
  await git.output(["update-ref", ref, commit]);
  if (!remote) return;
  try {
    await pushRefs(git, remote, [`${commit}:${ref}`]);
  } catch (error) {
    // Of two pushes that create the same ref at once, one is refused.
    if (!(await remoteRefs(git, remote, ref)).has(ref)) throw error;
  }
}

export async function keptRuns(git: Git): Promise<string[]> {
  const refs = await git.lines(["for-each-ref", "--format=%(refname:lstrip=3)", PINS]);
  return [...new Set(refs.map((ref) => ref.slice(0, ref.indexOf("/"))))];
}

export async function dropKept(git: Git, runId: string, remote?: string | null): Promise<void> {
  const folder = `${PINS}/${runId}`;
  const input = await git.output(["for-each-ref", "--format=delete %(refname)", folder]);
  await git.output(["update-ref", "--stdin"], { input });
  if (!remote) return;
  const deletions = [...(await remoteRefs(git, remote, `${folder}/*`)).keys()].map((ref) => `:${ref}`);
  if (deletions.length > 0) await pushRefs(git, remote, deletions);
}

export async function fetchCommit(git: Git, remote: string, commit: string): Promise<void> {
  const pins = `${PINS}/*/${commit}`;
  await fetchRefs(git, remote, `+${pins}:${pins}`);
  if (await resolveCommit(git, commit)) return;
  const result = await fetchRefs(git, remote, commit);
  if (result.exitCode !== 0) throw gitFailure("fetch", result);
}

export async function pinsOf(git: Git, runId: string): Promise<Pin[]> {
  const format = "--format=%(refname) %(objectname) %(committerdate:unix)";
  const lines = await git.lines(["for-each-ref", format, `${PINS}/${runId}`]);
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
