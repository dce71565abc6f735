import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { SetupError } from "../core/errors.ts";
import type { Graph } from "../core/graph.ts";
import type { RunState } from "../core/state.ts";
import type { Engine } from "../engine/engine.ts";
import { summarize } from "../engine/summary.ts";
import { type Action, actionsOpenTo } from "./actions.ts";
import { isPolling } from "./collaboration/review-view.ts";
import { isTaskRun, requireRun } from "./lookup.ts";
import { isPilotRun, type PilotSummary, type PilotUpdate, pilotViewer } from "./pilot-summary.ts";
import type { Project } from "./project.ts";
import { capacityOf } from "./queues.ts";
import { RunReader } from "./reader.ts";
import { resultOf, type RunResult } from "./result.ts";
import { diffOf, type RunDiff } from "./run-diff.ts";
import { type Standstill, standstillOf } from "./standstill.ts";
import { Tally } from "./tally.ts";
import { Timeline, type TimelineVisit } from "./timeline.ts";
import { Transcript, type TranscriptPage } from "./transcript.ts";

export interface RunDetail {
  readonly result: RunResult;
  readonly parentId: string | null;
  readonly task: { readonly description: string; readonly acceptanceCriteria: readonly string[] } | null;
  readonly standstill: Standstill | null;
  readonly actions: readonly Action[];
  /** Null if the workflow is not loaded here as it was when the run began. */
  readonly graph: Graph | null;
  /** The step of the graph that the run is at. */
  readonly step: string;
  readonly timeline: readonly TimelineVisit[];
  readonly adr: string | null;
  readonly pilot: PilotSummary | null;
}

/** Everything that is folded from one run's journals, kept up to date by reading only what is new. */
class Story {
  readonly tally = new Tally();
  readonly reader: RunReader;
  readonly timeline: Timeline;
  readonly transcript: Transcript;
  readonly #viewPilot: () => Promise<PilotUpdate>;
  readonly #inTurn = pLimit(1);

  constructor(engine: Engine, runId: string) {
    this.reader = new RunReader(engine, runId);
    this.timeline = new Timeline(runId);
    this.transcript = new Transcript(engine);
    this.#viewPilot = pilotViewer(engine, runId);
  }

  async pilot(): Promise<PilotSummary> {
    return (await this.#inTurn(this.#viewPilot)).summary;
  }

  catchUp(): Promise<{ run: RunState; result: RunResult }> {
    return this.#inTurn(async () => {
      for (const entry of await this.reader.read()) {
        for (const fold of [this.tally, this.timeline, this.transcript]) fold.add(entry);
      }
      const { run, branches } = this.reader;
      return { run, result: resultOf(run, branches, this.tally) };
    });
  }
}

/** Answers repeated questions about runs without rereading them. Each answer is undefined for an unknown run. */
export class RunDetails {
  readonly #project: Project;
  readonly #stories = new LRUCache<string, Story>({ max: 20 });

  constructor(project: Project) {
    this.#project = project;
  }

  async detail(name: string): Promise<RunDetail | undefined> {
    const { engine, workflows } = this.#project;
    const story = await this.#storyOf(name);
    if (!story) return undefined;
    const { run, result } = await story.catchUp();
    const standstill = await standstillOf(engine, await capacityOf(this.#project), run);
    const task = isTaskRun(run) ? run.input.task : undefined;
    const offered = actionsOpenTo({ ...summarize(run), standstill }, result.commit !== null);
    // A review takes votes instead, and a pilot only passes on its tasks' questions.
    const takesAnswers = !isPolling(run) && !isPilotRun(run);
    return {
      result,
      parentId: run.parent?.runId ?? null,
      task: task ? { description: task.description, acceptanceCriteria: task.acceptanceCriteria } : null,
      standstill,
      actions: offered.filter((action) => takesAnswers || (action !== "approve" && action !== "reject")),
      graph: workflows.find((each) => each.name === run.workflow && each.shape === run.shape)?.graph ?? null,
      step: run.visit.step,
      timeline: story.timeline.visits,
      adr: story.tally.design?.markdown ?? null,
      pilot: isPilotRun(run) ? await story.pilot() : null,
    };
  }

  async transcript(name: string, limit: number, offset?: number): Promise<TranscriptPage | undefined> {
    const story = await this.#storyOf(name);
    await story?.catchUp();
    return story?.transcript.page(limit, offset);
  }

  async diff(name: string): Promise<RunDiff | undefined> {
    const now = await (await this.#storyOf(name))?.catchUp();
    return now && diffOf(this.#project, now.run, now.result);
  }

  async #storyOf(name: string): Promise<Story | undefined> {
    const { engine } = this.#project;
    const [start] = await engine.events(name, 0, 1);
    const runId = start ? name : (await requireRun(this.#project, name).catch(ifUnknown))?.id;
    if (runId === undefined) return undefined;
    const story = this.#stories.get(runId) ?? new Story(engine, runId);
    this.#stories.set(runId, story);
    return story;
  }
}

function ifUnknown(error: unknown): undefined {
  if (error instanceof SetupError) return undefined;
  throw error;
}
