import { resolveCommit } from "./branches.ts";
import { type Git, gitFailure } from "./git.ts";
import { fetchRefs, pushRefs, remoteRefs } from "./remotes.ts";

/** Each commit has a ref of its own that never moves, so a stale attempt cannot unpin its successor's work. */
const KEPT = "refs/greenbranch/v1";

function folderOf(runId: string): string {
  const escaped = encodeURIComponent(runId).replace(
    /[.*~]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16)}`,
  );
  return `${KEPT}/${escaped}`;
}

export async function keep(git: Git, runId: string, commit: string, remote?: string | null): Promise<void> {
  const ref = `${folderOf(runId)}/${commit}`;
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
  const refs = await git.lines(["for-each-ref", "--format=%(refname:lstrip=3)", KEPT]);
  return [...new Set(refs.map((ref) => decodeURIComponent(ref.slice(0, ref.indexOf("/")))))];
}

export async function dropKept(git: Git, runId: string, remote?: string | null): Promise<void> {
  const folder = folderOf(runId);
  const input = await git.output(["for-each-ref", "--format=delete %(refname)", folder]);
  await git.output(["update-ref", "--stdin"], { input });
  if (!remote) return;
  const deletions = [...(await remoteRefs(git, remote, `${folder}/*`)).keys()].map((ref) => `:${ref}`);
  if (deletions.length > 0) await pushRefs(git, remote, deletions);
}

export async function fetchCommit(git: Git, remote: string, commit: string): Promise<void> {
  const pins = `${KEPT}/*/${commit}`;
  await fetchRefs(git, remote, `+${pins}:${pins}`);
  if (await resolveCommit(git, commit)) return;
  const result = await fetchRefs(git, remote, commit);
  if (result.exitCode !== 0) throw gitFailure("fetch", result);
}
