import { workflowNamed } from "../core/catalogue.ts";
import { type Claimant, claim, conclude, release, retryOrFail } from "../core/decide/attempts.ts";
import { Superseded } from "../core/decide/decision.ts";
import { nodeOf } from "../core/decide/routing.ts";
import { messageOf, SetupError } from "../core/errors.ts";
import { block } from "../core/results.ts";
import type { RunState } from "../core/state.ts";
import { Attempt, type Surroundings } from "./attempt.ts";
import type { Handled } from "./consumer.ts";
import type { JobData } from "./jobs.ts";
import { relay } from "./relay.ts";

/** Turns jobs into attempts: claims the step, runs it, and journals how it ended. */
export class Runner {
  readonly attempts = new Set<Attempt>();
  readonly #surroundings: Surroundings;
  readonly #worker: string;
  readonly #isGone: (worker: string) => Promise<boolean>;
  readonly #busyJobs = new Set<string>();
  #closing = false;

  constructor(surroundings: Surroundings, worker: string, isGone: (worker: string) => Promise<boolean>) {
    this.#surroundings = surroundings;
    this.#worker = worker;
    this.#isGone = isGone;
  }

  async handle({ runId, dispatch }: JobData): Promise<Handled> {
    const job = `${runId}/${dispatch}`;
    if (this.#busyJobs.has(job)) return "done";
    if (this.#closing) return "declined";
    this.#busyJobs.add(job);
    try {
      const claimant = { worker: this.#worker, dispatch };
      let { state, changed } = await this.#claim(runId, claimant);
      while (changed && state.visit.holder?.worker === this.#worker && !state.visit.refusal) {
        if (state.unrelayed !== undefined) await relay(this.#surroundings.runs, state);
        state = await this.#attempt(state, claimant);
      }
      await relay(this.#surroundings.runs, state);
      return state.visit.refusal ? "declined" : "done";
    } catch (error) {
      if (error instanceof Superseded) return "done";
      throw error;
    } finally {
      this.#busyJobs.delete(job);
    }
  }

  /** From now on no step is begun. */
  close(): void {
    this.#closing = true;
  }

  async #claim(runId: string, claimant: Claimant) {
    const { runs, catalogue } = this.#surroundings;
    const first = await runs.update(runId, claim(catalogue, claimant));
    const { holder, job } = first.state.visit;
    if (first.changed || !holder || job?.dispatch !== claimant.dispatch) return first;
    // Our own name on a job that we are not busy with is left from a write that failed.
    const abandoned = holder.worker === this.#worker || (await this.#isGone(holder.worker));
    return abandoned && !this.#closing ? runs.update(runId, claim(catalogue, claimant, holder.epoch)) : first;
  }

  async #attempt(claimed: RunState, claimant: Claimant): Promise<RunState> {
    const workflow = workflowNamed(this.#surroundings.catalogue, claimed.workflow);
    const attempt = new Attempt(this.#surroundings, claimed);
    if (this.#closing) return attempt.write(release);
    this.attempts.add(attempt);
    try {
      // The router's types have already tied the step to this run's input and outputs.
      const result = await nodeOf(workflow, claimed.visit.step).step.run(attempt.context() as never);
      return await attempt.write(conclude(workflow, result, this.#closing ? undefined : claimant));
    } catch (error) {
      if (error instanceof Superseded) throw error;
      if (attempt.signal.aborted) return await attempt.write(release);
      const message = (await this.#surroundings.redact?.(messageOf(error))) ?? messageOf(error);
      // Trying again cannot mend a missing key or program.
      if (error instanceof SetupError) {
        return await attempt.write(conclude(workflow, block("environment", message)));
      }
      return await attempt.write(retryOrFail(workflow, message));
    } finally {
      this.attempts.delete(attempt);
    }
  }
}
