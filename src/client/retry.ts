import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../config/settings.ts";
import type { RetryChanges } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { isAsking, latestIn, type RunState, viewOf } from "../core/state.ts";
import type { Plan, Task } from "../plans/task.ts";
import type { Assignment, Overrides } from "../steps/assignment.ts";
import { Head, Rejected } from "../steps/facts.ts";
import { movedTo } from "../steps/head.ts";
import { askToResolve, filesWithMarkers } from "../steps/markers.ts";
import { baseFor, checkedSettings } from "./assign.ts";
import { adoptedHead, obtain } from "./branch.ts";
import { stepOfKind, type TaskRun } from "./lookup.ts";
import type { Project } from "./project.ts";
import { runPreflight } from "./readiness.ts";

export interface RetryRequest {
  readonly overrides?: Overrides;
  /** The task as its plan has it now. */
  readonly current?: { readonly task: Task; readonly plan?: Plan };
}

/** It has ended short of passing, or waits for a person. */
export function canRetry(run: RunState): boolean {
  return run.ending ? run.ending.status !== "passed" : isAsking(run);
}

/** Continues a failed, blocked or cancelled task with today's config and whatever the user has mended. */
export async function retryTask(
  project: Project,
  run: TaskRun,
  request: RetryRequest = {},
): Promise<RunState> {
  const changes = await retryChanges(project, run, request);
  await runPreflight(project, changes.input.settings);
  return project.engine.retry(run.id, project.user, changes);
}

export async function retryChanges(
  project: Project,
  run: TaskRun,
  request: RetryRequest,
): Promise<RetryChanges & { readonly input: Assignment }> {
  const overrides = { ...run.input.overrides, ...request.overrides };
  const latest = latestIn(run, Head);
  const head = latest?.iteration === 0 && latest.commit === run.input.base.commit ? undefined : latest;
  const { input, ...position } =
    head && head.earlier.length > 0
      ? await withBranch(project, run, head, request)
      : await withoutCode(project, run, request);
  if (request.current) noteChangedText(project, { ...run, input }, request.current.task);
  const settings = await checkedSettings(project, input.base, overrides);
  const regate = !position.restart && head && mustGateAgain(project, run, settings);
  return {
    ...(regate && { from: stepOfKind(project, run, "gate") }),
    ...position,
    input: { ...input, overrides, settings },
    maxCostUsd: settings.limits.maxCostUsd,
  };
}

export function noteChangedText({ note }: Project, { input: { task } }: TaskRun, current: Task): void {
  if (JSON.stringify({ ...current, status: task.status }) === JSON.stringify(task)) return;
  note(
    `${task.id} has changed in the plan since its run began. To start again from the new text, add --fresh.`,
  );
}

type Position = Pick<RetryChanges, "from" | "restart" | "facts"> & { readonly input: Assignment };

async function withoutCode(project: Project, run: TaskRun, { current }: RetryRequest): Promise<Position> {
  const { task, plan } = current ?? { task: { ...run.input.task, dependsOn: [] } };
  const keepsBase = !current && run.input.base.prerequisites.length > 0;
  const base = keepsBase ? run.input.base : await baseFor(project, task, plan);
  const input = { ...run.input, base, task: current?.task ?? run.input.task };
  // The first step can take a new base as it is, which spares a design made while the base was red.
  const pastFirstStep = run.previous !== undefined;
  const newBase = base.commit !== run.input.base.commit;
  const restart =
    !isDeepStrictEqual(input.task, run.input.task) ||
    (newBase && (pastFirstStep || run.ending?.reason?.code !== "red-base"));
  // A branch that the run has made already goes with it to the new start.
  const head = latestIn(run, Head);
  if (!head?.earlier.length || !(restart || newBase)) return { input, restart };
  return { input, restart, facts: [Head({ ...movedTo(head, base.commit), iteration: 0, visitId: 0 })] };
}

async function withBranch(
  project: Project,
  run: TaskRun,
  head: Head,
  request: RetryRequest,
): Promise<Position> {
  await obtain(project, run, head.commit);
  const adopted = await adoptedHead(project, run);
  if (adopted) {
    const input = { ...run.input, base: await baseUnder(project, run, adopted.commit) };
    return { input, facts: [Head(adopted)], from: stepOfKind(project, run, "gate") };
  }
  const unresolved = await filesWithMarkers({ ...viewOf(run), input: run.input }, project.repository);
  if (run.ending?.reason?.code === "conflict" && unresolved.length > 0) {
    return {
      input: run.input,
      facts: [askToResolve(unresolved, head)],
      from: stepOfKind(project, run, "editor"),
    };
  }
  if (run.ending?.reason?.code !== "no-change") return { input: run.input };
  // A branch that holds only the ADR has no code to keep.
  const afresh = request.current && head.byHand === undefined && (await withoutCode(project, run, request));
  if (afresh && afresh.restart) return afresh;
  const facts: Fact[] = [
    Rejected({ by: "the gates", notes: "No file was changed.", iteration: head.iteration }),
  ];
  return { input: run.input, facts, from: stepOfKind(project, run, "editor") };
}

/** A person may have merged the base branch in, or rebased onto it. Its commits are not the task's change. */
export async function baseUnder({ repository }: Project, { input: { base } }: TaskRun, commit: string) {
  const tip = await repository.resolve(base.name);
  const fork = tip && (await repository.mergeBase(tip, commit));
  const newer = fork && !(await repository.isAncestor(fork, base.commit));
  return newer ? { name: base.name, commit: fork, prerequisites: [] } : base;
}

/** A verdict is stale once the gates or the machine have changed. An agent in mid-edit is gated anyway. */
function mustGateAgain(project: Project, run: TaskRun, settings: Settings): boolean {
  if (run.visit.step === stepOfKind(project, run, "editor") && !run.ending?.retryAt) return false;
  const gatePart = (all: Settings) => JSON.stringify({ ...all, agents: null, limits: null, preflight: null });
  return run.ending?.reason?.code === "environment" || gatePart(settings) !== gatePart(run.input.settings);
}
