import { resolve } from "node:path";
import { SetupError } from "../../core/errors.ts";
import { latestIn, type RunState, statusOf } from "../../core/state.ts";
import { taskKey } from "../../plans/ids.ts";
import { isIssueUrl } from "../../plans/select.ts";
import type { Plan } from "../../plans/task.ts";
import { Ground } from "../../steps/facts.ts";
import { isTaskRun } from "../lookup.ts";
import { findPlan } from "../tasks.ts";
import type { Survey } from "./leftover.ts";

/** What the runs that stay still use. It keeps no more than there are things that might go. */
export class Needs {
  /** By the id of a run that might have gone, the id of one that stays and needs it. */
  readonly runs = new Map<string, string>();
  /** The local branches that no run that stays has as its own. */
  readonly spareBranches: Set<string>;
  /** The pinned base commits that no run that stays names. */
  readonly spareBases: Set<string>;
  readonly #candidates: ReadonlySet<string>;
  readonly #candidatesOnBranch = new Map<string, string[]>();

  constructor({ branches, basePins }: Survey, candidates: readonly { id: string; branchName?: string }[]) {
    this.spareBranches = new Set(branches.map(({ name }) => name));
    this.spareBases = new Set(basePins.map(({ commit }) => commit));
    this.#candidates = new Set(candidates.map(({ id }) => id));
    for (const { id, branchName: name } of candidates) {
      if (name) this.#candidatesOnBranch.getOrInsert(name, []).push(id);
    }
  }

  add(run: RunState): void {
    const children = [...run.children.values()].map(({ runId }) => runId);
    const prerequisites = (isTaskRun(run) ? run.input.base.prerequisites : []).flatMap(
      ({ branch }) => this.#candidatesOnBranch.get(branch) ?? [],
    );
    for (const id of [...children, ...prerequisites]) {
      if (this.#candidates.has(id) && !this.runs.has(id)) this.runs.set(id, run.id);
    }
    if (isTaskRun(run)) this.spareBranches.delete(run.input.branch);
    // Any workflow's input or signals may name a commit, at any depth.
    const named = JSON.stringify([run.input, run.signals, latestIn(run, Ground)?.base]);
    for (const [commit] of named.matchAll(/[\da-f]{40,}/g)) this.spareBases.delete(commit);
  }
}

/** Until its plan marks a task done, only its passed run lets dependents start and keeps it from running again. */
export function planNeeds({ project, force }: Survey): (run: RunState) => Promise<string | undefined> {
  const plans = new Map<string, Promise<Plan | undefined>>();
  return async (run) => {
    if (!isTaskRun(run) || statusOf(run) !== "passed") return undefined;
    const { task, plan: source } = run.input;
    if (source === null || isIssueUrl(source)) return undefined;
    if (!plans.has(source)) plans.set(source, findPlan(project, resolve(project.repository.root, source)));
    try {
      const current = (await plans.get(source))?.tasks.find(({ id }) => taskKey(id) === taskKey(task.id));
      return current && current.status !== "done" ? `${source} does not mark ${task.id} done yet` : undefined;
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      return force ? undefined : `${source} cannot be read, and may need it (--force discards it)`;
    }
  };
}
