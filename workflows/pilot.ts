import {
  baseline,
  Batch,
  batch,
  type BatchOutput,
  done,
  rehearse,
  step,
  type StepContext,
  workflow,
} from "../src/index.ts";

interface Outputs {
  readonly tasks: BatchOutput;
}

const steps = {
  baseline: baseline(),
  tasks: batch(),
  rehearse: rehearse<Outputs>(({ outputs }) => outputs.tasks.green),
  conclude: step({
    run: ({ outputs }: StepContext<Batch, Outputs>) =>
      outputs.tasks.halt ?? { outcome: "ok", output: undefined },
  }),
};

/** Gate the base, run the tasks side by side, and try merging those that passed. It passes if they all did. */
export const pilot = workflow("pilot", { input: Batch, steps, start: "baseline" })
  .at("baseline", { next: { ok: "tasks" } })
  .at("tasks", { next: { passed: "rehearse", incomplete: "rehearse" } })
  .at("rehearse", { requires: ["tasks"], next: { ok: "conclude" } })
  .at("conclude", { requires: ["tasks"], next: { ok: done } });
