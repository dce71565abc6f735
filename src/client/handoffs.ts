import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { SetupError } from "../core/errors.ts";
import { latestIn, type RunState } from "../core/state.ts";
import { latestByName } from "../steps/artifacts/artifact.ts";
import type { ArtifactSource } from "../steps/artifacts/send.ts";
import { Acted, type Deed, isWorkersTurn } from "../steps/handoff/progress.ts";
import { priorities } from "../steps/handoff/terms.ts";
import { handoffWorkflow } from "../steps/handoff/workflow.ts";
import { Created } from "../steps/sequence/stages.ts";
import { advance, type CollaborationOptions, isStuck, letGoOn, runsWhere } from "./collaboration/advance.ts";
import { checkAct, filesAfter } from "./collaboration/handoff-acts.ts";
import { handoffInput, type HandoffRequest, settingsFor } from "./collaboration/handoff-input.ts";
import {
  handoffOf,
  type HandoffView,
  type Metrics,
  metricsOf,
  viewHandoff,
} from "./collaboration/handoff-view.ts";
import { intakeOf } from "./collaboration/intake.ts";
import { saveArtifacts } from "./collaboration/save.ts";
import { type FollowOptions, followRun } from "./follow.ts";
import { findRun } from "./lookup.ts";
import { type Project, withTodaysConfig } from "./project.ts";

const POLL_MS = 150;

/** Work that one agent passes to another. Only `run`, or a worker, calls a model. */
export class Handoffs {
  readonly #project: Project;
  readonly #options: CollaborationOptions;

  constructor(project: Project, options: CollaborationOptions = {}) {
    this.#project = project;
    this.#options = options;
  }

  async create(request: HandoffRequest): Promise<HandoffView> {
    const input = await handoffInput(await withTodaysConfig(this.#project), request);
    const { terms, settings } = input;
    const options = { title: `${terms.from} → ${terms.to}`, maxCostUsd: settings.limits.maxCostUsd };
    const { id } = await this.#project.engine.start(handoffWorkflow, input, options);
    await advance(this.#project, id, ["default", "gate"]);
    return this.get(id);
  }

  async accept(id: string, agent: string): Promise<HandoffView> {
    return this.#act(await this.#find(id), agent, { kind: "accepted", byWorker: false });
  }

  /** Runs the handoff's checks, if it has any. The status says whether they passed. */
  async complete(
    id: string,
    agent: string,
    given: { artifacts?: readonly ArtifactSource[]; notes?: string } = {},
  ): Promise<HandoffView> {
    const run = await this.#find(id);
    const intake = await intakeOf(this.#project, handoffOf(run).input.settings);
    const notes = intake.parse(z.string(), given.notes ?? "");
    const artifacts = await intake.send(given.artifacts);
    const files = await filesAfter(this.#project, run, artifacts);
    return this.#act(run, agent, { kind: "completed", notes, artifacts, files });
  }

  async reject(id: string, agent: string, { notes = "" } = {}): Promise<HandoffView> {
    const run = await this.#find(id);
    const intake = await intakeOf(this.#project, handoffOf(run).input.settings);
    return this.#act(run, agent, { kind: "rejected", notes: intake.parse(z.string(), notes) });
  }

  /** Has its configured agent carry it out in this process. One that a worker gave up on goes on with today's config. */
  async run(id: string, options?: FollowOptions): Promise<HandoffView> {
    const { engine, user } = this.#project;
    let run = await this.#find(id);
    if (isStuck(run)) {
      const { input } = handoffOf(run);
      const settings = await settingsFor(await withTodaysConfig(this.#project), input.terms, input.base);
      run = await engine.retry(id, user, {
        input: { ...input, settings },
        maxCostUsd: settings.limits.maxCostUsd,
      });
    }
    await followRun(this.#project, run, options);
    return this.get(id);
  }

  /** Resolves when every one of them is completed or rejected. */
  async join(ids: readonly string[], signal?: AbortSignal): Promise<HandoffView[]> {
    for (;;) {
      const handoffs = await Promise.all(ids.map((id) => this.get(id)));
      if (handoffs.every(({ waitsFor }) => !waitsFor)) return handoffs;
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  async get(id: string): Promise<HandoffView> {
    return viewHandoff(await this.#find(id));
  }

  /** Those that are open come first, the most urgent at the top. Otherwise the newest do. */
  async list({ agent }: { agent?: string } = {}): Promise<HandoffView[]> {
    const runs = await runsWhere(this.#project.engine, ({ workflow }) => workflow === handoffWorkflow.name);
    const rank = ({ waitsFor, priority }: HandoffView) => (waitsFor ? priorities.indexOf(priority) : -1);
    return runs
      .map(viewHandoff)
      .filter(
        ({ to, history }) =>
          agent === undefined || to === agent || history.some((act) => act.agent === agent),
      )
      .toSorted((a, b) => rank(b) - rank(a));
  }

  /** Those that wait for a person. */
  async waiting(): Promise<HandoffView[]> {
    const runs = await runsWhere(
      this.#project.engine,
      ({ workflow, status, reason }) =>
        workflow === handoffWorkflow.name && status !== "passed" && reason?.code !== "rejected",
    );
    return runs.map(viewHandoff).filter(({ waitsFor }) => waitsFor === "person");
  }

  async metrics(): Promise<Metrics> {
    return metricsOf(await this.list());
  }

  /** Writes out the newest of what was sent and delivered or, for the run of a sequence, what its stages created. */
  async save(id: string, folder: string, { sent = false } = {}): Promise<string[]> {
    const run = await findRun(this.#project, id);
    const created = run && latestIn(run, Created);
    if (created) return saveArtifacts(this.#project, latestByName(created), folder);
    const { artifacts, deliverables } = await this.get(id);
    return saveArtifacts(
      this.#project,
      sent ? artifacts : latestByName([...artifacts, ...deliverables]),
      folder,
    );
  }

  async #find(id: string): Promise<RunState> {
    const run = await this.#project.engine.find(id);
    if (run?.workflow === handoffWorkflow.name) return run;
    throw new SetupError(`There is no handoff ${id}. \`greenbranch handoff status\` lists them.`);
  }

  async #act({ id }: RunState, agent: string, deed: Deed): Promise<HandoffView> {
    const project = this.#project;
    const { engine, user } = project;
    const act = { ...deed, agent, at: Date.now() };
    const run = await engine.signal(id, user, Acted(act), (state) => checkAct(state, act));
    if (isStuck(run)) await engine.retry(id, user);
    // The step that a model would have done now has only to stand aside, which costs nothing.
    if (run.visit.step === "work" && !isWorkersTurn(handoffOf(run))) await advance(project, id, ["agent"]);
    await advance(project, id, ["default", "gate"]);
    if (run.parent) await letGoOn(project, run, this.#options);
    return this.get(id);
  }
}
