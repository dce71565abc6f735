import { type Catalogue, workflowNamed } from "../core/catalogue.ts";
import type { Children } from "../core/context.ts";
import { cancel, pause, resume, retry, start } from "../core/decide/control.ts";
import type { Decision } from "../core/decide/decision.ts";
import { addChild, adopt, follow } from "../core/decide/family.ts";
import type { RunState } from "../core/state.ts";
import { nextRunId, randomRunId } from "./ids.ts";
import { updateAndRelay } from "./relay.ts";
import type { Runs } from "./runs.ts";

export interface Parent {
  state(): RunState;
  /** A fenced write to the parent's journal. */
  write(decide: Decision): Promise<RunState>;
}

export function childrenOf(runs: Runs, catalogue: Catalogue, parent: Parent): Children {
  const by = `${parent.state().id}/${parent.state().visit.step}`;
  const catchUp = () => parent.write(() => []);

  /** The parent's journal names the child before it exists, so a repeat after a crash finds the same id. */
  const enlist = async (name: string, runId: string) =>
    (await parent.write(addChild(name, runId))).children.get(name)?.runId ?? runId;

  const act = async (name: string, decide: Decision) => {
    const child = (await catchUp()).children.get(name);
    if (!child) throw new Error(`This run has no child named "${name}".`);
    await updateAndRelay(runs, child.runId, decide);
    // A pause or cancellation of the parent may have been relayed before the child could hear it.
    await updateAndRelay(runs, child.runId, follow(await runs.load(parent.state().id)));
    await catchUp();
  };
  const link = (name: string) => ({ runId: parent.state().id, name });

  return {
    get: (name) => parent.state().children.get(name),
    async start(name, { workflow, ...request }) {
      const { subject } = request;
      const proposed = subject ? nextRunId(subject, await runs.listing.latestOf(subject)) : randomRunId(name);
      const runId = await enlist(name, proposed);
      await runs.create(
        runId,
        start(workflowNamed(catalogue, workflow), { ...request, runId, parent: link(name) }),
      );
      await act(name, adopt(link(name)));
    },
    async adopt(name, runId) {
      await enlist(name, runId);
      await act(name, adopt(link(name)));
    },
    retry: (name, changes) => act(name, retry(catalogue, by, changes)),
    pause: (name) => act(name, pause(by, false)),
    resume: (name) => act(name, resume(by)),
    cancel: (name) => act(name, cancel(by)),
  };
}
