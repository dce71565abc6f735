import { isDeepStrictEqual } from "node:util";
import { branchWorkflowName } from "../core/catalogue.ts";
import type { Child, Inheritance, RunView, StepContext } from "../core/context.ts";
import { defineFact, type Fact } from "../core/facts.ts";
import { type Halt, type Wait, wait } from "../core/results.ts";
import { Metadata, metadataOf, setMetadata } from "../core/stages.ts";
import { Ground, Head, Judged, Rejected } from "./facts.ts";

/** The count of the run's retries that the branches have been given. */
const BranchesRetried = defineFact<number>("parallel.retried");

export interface BranchRequest {
  /** Tells apart children of the same branch. */
  readonly name: string;
  /** A key of the step's `branches`. */
  readonly branch: string;
  /** Added to the outputs that the child inherits. */
  readonly outputs?: Readonly<Record<string, unknown>>;
}

/**
 * Runs a child for each request, and gives their outputs in order once all have passed. Until then it gives
 * what the step should return. If one halts, the rest finish first, and a retry repeats only those that halted.
 */
export async function joinBranches<Output>(
  context: StepContext,
  requests: readonly BranchRequest[],
): Promise<Output[] | Wait | Halt> {
  const { children, input, retries } = context;
  const childName = (name: string) => `${name}.${context.visitId}`;
  const lastSeen = context.recorded(BranchesRetried).at(-1);

  if (lastSeen !== retries) {
    const inherited = inheritanceOf(context);
    for (const { name, branch, outputs } of requests) {
      const workflow = branchWorkflowName(context.workflow, context.step, branch);
      await children.start(childName(name), {
        workflow,
        input,
        ...inherited,
        outputs: { ...inherited.outputs, ...outputs },
      });
      if (lastSeen !== undefined)
        await children.retry(childName(name), { input, facts: latestFact(context, Ground) });
    }
    await context.record(BranchesRetried(retries));
  }

  const states = requests.map(({ name }) => ({ name, ...children.get(childName(name)) }));
  const running = states.filter(({ status }) => status === "running").map(({ name }) => name);
  if (running.length > 0) return wait(`Waiting for ${running.join(" and ")}.`);

  const halted = states.filter(({ status }) => status !== "passed");
  if (halted.length > 0) return haltFor(halted);
  await mergeMetadata(context, states);
  return states.map(({ output }) => output as Output);
}

function haltFor(halted: readonly Partial<Child>[]): Wait | Halt {
  const message = halted.map(({ reason }) => reason?.message).join("\n\n");
  const ended = halted.find(({ asking }) => !asking);
  const reason = { code: "halted", ...(ended ?? halted[0])?.reason, message };
  if (!ended) return wait(message, { needs: reason.code });
  const status = halted.every((child) => child.status === "blocked") ? "blocked" : "failed";
  return { kind: "halt", status, reason };
}

/** What a child needs to see the run as its parent does. */
export function inheritanceOf(run: RunView): Inheritance {
  const facts = [Head, Judged, Rejected, Metadata, Ground].flatMap((type) => latestFact(run, type));
  return { outputs: run.outputs as Inheritance["outputs"], outcomes: run.outcomes, facts };
}

function latestFact(run: RunView, { factName }: { factName: string }): Fact[] {
  const data = run.latest(defineFact(factName));
  return data === undefined ? [] : [{ name: factName, data }];
}

/** Of two branches that changed the same key, the one that is named later wins. */
async function mergeMetadata(context: StepContext, branches: readonly Partial<Child>[]): Promise<void> {
  // After an earlier attempt's merge, the keys that a branch left alone would look like changes.
  if (context.recorded(Metadata).length > 0) return;
  const before = metadataOf(context);
  const changed = branches
    .flatMap(({ metadata = {} }) => Object.entries(metadata))
    .filter(([key, value]) => !isDeepStrictEqual(value, before[key]));
  if (changed.length > 0) await setMetadata(context, Object.fromEntries(changed));
}
