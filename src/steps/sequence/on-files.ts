import { loadConfig } from "../../config/load.ts";
import type { Settings } from "../../config/settings.ts";
import { Contents } from "../../core/contents.ts";
import type { StepContext } from "../../core/context.ts";
import { defineFact } from "../../core/facts.ts";
import { block } from "../../core/results.ts";
import { step } from "../../core/step.ts";
import { done, type Workflow, workflow } from "../../core/workflow.ts";
import { type Artifact, MAX_STORED_MI_B } from "../artifacts/artifact.ts";
import { sendFiles } from "../artifacts/send.ts";
import { section, sections } from "../briefing.ts";
import { agentNamed, crewSettings } from "../crew.ts";
import { Host, workspaceOn } from "../host.ts";
import type { Sequence } from "./definition.ts";
import { type Footing, runStages } from "./stages.ts";

interface Opening {
  readonly retries: number;
  readonly settings: Settings;
  readonly given: readonly Artifact[];
}

const Opened = defineFact<Opening>("sequence.opened");

/** Each stage starts from an empty folder with only the files that it requires. There is no gate and no branch. */
export function sequenceOnFiles(sequence: Sequence): Workflow {
  const stages = step({
    kind: "sequence",
    async run(context: StepContext) {
      const results = await runStages(
        context,
        sequence,
        footingOf(context, sequence, await open(context, sequence)),
      );
      if ("kind" in results) return results;
      const output = results.map(({ name, summary, deliverables }) => [
        name,
        { summary, artifacts: deliverables },
      ]);
      return { outcome: "ok", output: Object.fromEntries(output) };
    },
  });
  const input = { parse: (value: unknown) => value };
  return workflow(sequence.name, { input, steps: { stages }, start: "stages" }).at("stages", {
    next: { ok: done },
  });
}

/** Freezes the given files for good, and the config until a retry. */
async function open(context: StepContext, sequence: Sequence): Promise<Opening> {
  const { retries } = context;
  const earlier = context.latest(Opened);
  if (earlier?.retries === retries) return earlier;

  const host = context.use(Host);
  const cwd = host.repository.root;
  const settings = crewSettings(await loadConfig(cwd), host.env);
  const sender = { contents: context.use(Contents), workspace: await workspaceOn(host, settings), cwd };
  const opening = { retries, settings, given: earlier?.given ?? (await sendFiles(sender, sequence.given)) };
  await context.record(Opened(opening));
  return opening;
}

function footingOf({ runId, input }: StepContext, sequence: Sequence, { settings, given }: Opening): Footing {
  const json = JSON.stringify(input ?? {}, null, 2);
  const task = sections(`${runId}: ${sequence.name}`, json !== "{}" && section("The run's input", json));
  return {
    settings,
    base: null,
    briefing: async () => ({ system: "", task }),
    async filesFor({ agent, otherwise = agent, requires }, upstream) {
      const all = [...given, ...upstream.flatMap(({ deliverables }) => deliverables)];
      const artifacts = all.filter(({ name }) => requires.includes(name));
      const tooLarge = artifacts.find(({ stored }) => !stored);
      if (tooLarge && (agentNamed(settings, agent) ?? agentNamed(settings, otherwise))) {
        return block(
          "environment",
          `${agent} requires ${tooLarge.name}, which is over the limit of ${MAX_STORED_MI_B} MiB.`,
        );
      }
      return { commit: null, artifacts };
    },
  };
}
