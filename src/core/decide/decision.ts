import type { Change } from "../events.ts";
import type { Fact } from "../facts.ts";
import type { RunState } from "../state.ts";

/** What should be appended to a journal in this state. It is asked again if another write comes first. */
export type Decision = (state: RunState, now: number) => Change[];

/** The attempt no longer holds its step: it was taken over, or the run has ended. */
export class Superseded extends Error {
  override name = "Superseded";
}

/** The fence: the decision is made only for the attempt that holds the step. */
export function fenced(epoch: number, decide: Decision): Decision {
  return (state, now) => {
    if (state.visit.holder?.epoch !== epoch)
      throw new Superseded(`This attempt no longer holds ${state.id}.`);
    return decide(state, now);
  };
}

export function factChanges(facts: readonly Fact[] = []): Change[] {
  return facts.map(({ name, data }) => ({ type: "fact", name, data }));
}
