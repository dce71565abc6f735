import { SetupError } from "../core/errors.ts";
import { latestIn, viewOf } from "../core/state.ts";
import { Head } from "../steps/facts.ts";
import { followHead, headOf, movedTo, wasHead } from "../steps/head.ts";
import { greenWorkOf } from "../steps/starting-point.ts";
import type { TaskRun } from "./lookup.ts";
import type { Place } from "./place.ts";
import type { Project } from "./project.ts";

export async function obtain({ repository }: Place, { input }: TaskRun, commit: string): Promise<void> {
  const { remote } = input.settings;
  if (remote && !(await repository.resolve(commit))) await repository.fetchCommit(remote, commit);
}

/** Brings the work of other machines to the branch in this one's repository. */
export async function fetchBranch(project: Project, run: TaskRun): Promise<void> {
  const head = latestIn(run, Head);
  if (!run.input.settings.remote || !head || head.earlier.length === 0) return;
  await obtain(project, run, head.commit);
  const move = await followHead(project.repository, run.input.branch, head);
  if (move === "moved") return;
  const why = move === "checked-out" ? "is checked out" : "has other commits";
  project.note(`${run.input.branch} ${why}, so it was not moved. The run's work is commit ${head.commit}.`);
}

/** A pass vouches for one commit, whatever has become of its branch since. */
export async function noteChangedBranch({ repository, note }: Project, run: TaskRun): Promise<void> {
  const work = greenWorkOf(run);
  if (!work) return;
  const { branch, commit } = work;
  const tip = await repository.resolve(`refs/heads/${branch}`);
  if (tip === undefined && !run.input.settings.remote) {
    note(`${branch} has been deleted. To bring it back: git branch ${branch} ${commit}`);
  } else if (tip !== undefined && !wasHead(headOf({ ...viewOf(run), input: run.input }), tip)) {
    note(
      `${branch} has changed since ${commit.slice(0, 12)} passed, and what it holds now has not been gated. To gate it: greenbranch rebase ${run.id}`,
    );
  }
}

/** The head with the commits that a person has made on the branch, if there are any. */
export async function adoptedHead(place: Place, run: TaskRun): Promise<Head | undefined> {
  const { repository } = place;
  const head = latestIn(run, Head);
  const tip = await repository.resolve(`refs/heads/${run.input.branch}`);
  if (!head || !tip || tip === head.commit || head.earlier.includes(tip)) return undefined;
  await obtain(place, run, head.commit);

  // A run that stopped short of its branch has work that the person never saw, which is merged in.
  // Otherwise the branch is taken as it is, since an amendment or a reset is meant to drop something.
  let adopted = movedTo(head, tip);
  if (run.ending?.reason?.code === "conflict" && !(await repository.isAncestor(head.commit, tip))) {
    const { tree, conflicts } = await repository.merge(tip, head.commit);
    if (conflicts.length > 0) {
      throw new SetupError(
        `Your commits on ${run.input.branch} conflict with the run's in ${conflicts.join(", ")}. Merge ${head.commit} into the branch, then retry.`,
      );
    }
    const message = "chore: merge the run's work";
    adopted = movedTo(
      adopted,
      await repository.commit({ tree, parents: [tip, head.commit], message, at: Date.now() }),
    );
  }
  await repository.keep(run.id, adopted.commit, run.input.settings.remote);
  return { ...adopted, byHand: adopted.commit };
}
