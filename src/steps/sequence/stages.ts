import type { Child, StepContext } from "../../core/context.ts";
import { defineFact } from "../../core/facts.ts";
import { type Halt, wait, type Wait } from "../../core/results.ts";
import type { Artifact } from "../artifacts/artifact.ts";
import type { Files } from "../artifacts/tree.ts";
import { sections } from "../briefing.ts";
import { agentNamed } from "../crew.ts";
import { Reported } from "../facts.ts";
import type { Progress } from "../handoff/progress.ts";
import { type HandoffInput, noChecks } from "../handoff/terms.ts";
import { AWAITS_HANDOFF, handoffWorkflow } from "../handoff/workflow.ts";
import { named, type Sequence, type Stage, upstreamOf } from "./definition.ts";

/** A stage that has completed. */
export interface StageResult extends Pick<Progress, "summary" | "deliverables" | "files"> {
  readonly name: string;
}

/** What a sequence works on: a task's commits, or artifacts alone. */
export interface Footing extends Pick<HandoffInput, "settings" | "base"> {
  briefing(): Promise<HandoffInput["briefing"]>;
  filesFor(stage: Stage, upstream: readonly StageResult[]): Promise<Files | Halt>;
}

/** The handoff that carries a stage out, as of a count of the run's retries. */
const Handed = defineFact<{
  readonly stage: string;
  readonly child: string;
  readonly retries: number;
  readonly input: HandoffInput;
}>("sequence.handed");

/** What the stages have created so far. */
export const Created = defineFact<readonly Artifact[]>("sequence.created");

/** Hands each stage on as soon as what it requires exists. After a halt, those under way finish and no more start. */
export async function runStages(
  context: StepContext,
  sequence: Sequence,
  footing: Footing,
): Promise<StageResult[] | Wait | Halt> {
  const stages = sequence.agents.map(named);
  const resultOf = (stage: Stage): StageResult[] => {
    const child = childOf(context, stage);
    if (child?.status !== "passed") return [];
    const { summary, deliverables, files } = child.output as Progress;
    return [{ name: stage.name, summary, deliverables, files }];
  };
  const children = () => stages.flatMap((stage) => childOf(context, stage) ?? []);

  for (const stage of stages) await catchUp(context, stage, footing);
  for (const stage of stages.filter((each) => !handedOf(context, each))) {
    const upstream = upstreamOf(stage, stages);
    const results = upstream.flatMap(resultOf);
    if (results.length < upstream.length || children().some(hasHalted)) continue;
    const files = await footing.filesFor(stage, results);
    if ("kind" in files) return files;
    await handOn(context, stage, await inputFor(sequence, stage, footing, files, results));
  }

  const results = stages.flatMap(resultOf);
  const report = stages.map((stage) => ({
    stage: stage.name,
    status: childOf(context, stage)?.status ?? "pending",
  }));
  await context.record(
    Created(results.flatMap(({ deliverables }) => deliverables)),
    Reported({ sequence: report }),
  );
  return results.length === stages.length ? results : standstill(children());
}

function handedOf(context: StepContext, { name }: Stage) {
  return context.recorded(Handed).findLast(({ stage }) => stage === name);
}

function childOf(context: StepContext, stage: Stage): Child | undefined {
  const handed = handedOf(context, stage);
  return handed && context.children.get(handed.child);
}

function hasHalted({ status, asking }: Child): boolean {
  return status !== "running" && status !== "passed" && !asking;
}

/** The child's name is settled by the run's retries, so a repeat after a crash finds the same child. */
async function handOn(context: StepContext, stage: Stage, input: HandoffInput): Promise<void> {
  const { retries, runId } = context;
  const { terms, settings } = input;
  const child = `${stage.name}.${context.visitId}.${retries}`;
  await context.children.start(child, {
    workflow: handoffWorkflow.name,
    input,
    maxCostUsd: settings.limits.maxCostUsd,
    // A person must be able to find their stage. A model's is a branch, whose usage counts as the run's.
    ...(!agentNamed(settings, terms.to) && {
      subject: `${runId} ${stage.name}`,
      title: `${terms.from} → ${terms.to}`,
    }),
  });
  await context.record(Handed({ stage: stage.name, child, retries, input }));
}

/** After a retry, a stage that was interrupted goes on with today's settings, and a rejected one starts again. */
async function catchUp(context: StepContext, stage: Stage, { settings }: Footing): Promise<void> {
  const [handed, child] = [handedOf(context, stage), childOf(context, stage)];
  const { retries } = context;
  if (!handed || !child || handed.retries === retries) return;
  const input = { ...handed.input, settings };
  if (child.reason?.code === "rejected") return handOn(context, stage, input);
  await context.children.retry(handed.child, { input, maxCostUsd: settings.limits.maxCostUsd });
  await context.record(Handed({ ...handed, retries }));
}

async function inputFor(
  sequence: Sequence,
  stage: Stage,
  footing: Footing,
  { commit, artifacts }: Files,
  upstream: readonly StageResult[],
): Promise<HandoffInput> {
  const { settings, base } = footing;
  const summaries = upstream
    .filter(({ summary }) => summary)
    .map(({ name, summary }) => [`${name} said`, summary]);
  const terms = {
    from: upstream.at(-1)?.name ?? sequence.name,
    to: agentNamed(settings, stage.agent) ? stage.agent : (stage.otherwise ?? stage.agent),
    notes: sections(sequence.description, stage.instructions),
    requirements: stage.transforms,
    criteria: stage.criteria,
    checks: noChecks,
    checkFirst: false,
    fallback: null,
    creates: stage.creates,
    context: { stage: stage.name, ...Object.fromEntries(summaries) },
    priority: "normal",
    deadline: null,
    manual: false,
    artifacts,
  } as const;
  return { terms, settings, commit, base, briefing: await footing.briefing() };
}

function standstill(children: readonly Child[]): Wait | Halt {
  const halted = children.filter(hasHalted);
  const said = (each: readonly Child[]) => each.map(({ reason }) => reason?.message).join("\n");
  if (children.some(({ status }) => status === "running")) return wait("Waiting for the stages under way.");
  if (halted[0]) {
    const status = halted.every((child) => child.status === "blocked") ? "blocked" : "failed";
    return {
      kind: "halt",
      status,
      reason: { code: halted[0].reason?.code ?? "halted", message: said(halted) },
    };
  }
  return wait(said(children.filter(({ status }) => status === "blocked")), { needs: AWAITS_HANDOFF });
}
