import {
  baseline,
  Batch,
  batch,
  type BatchOutput,
  block,
  done,
  type Rehearsal,
  rehearse,
  step,
  type StepContext,
  workflow,
} from "../src/index.ts";

interface Outputs {
  readonly tasks: BatchOutput;
}

interface Rehearsed extends Outputs {
  readonly rehearse: Rehearsal | null;
}

const notGreenTogether = block(
  "rehearsal",
  "Every task has passed, but their branches are not green together. " +
    "Merge them one at a time, and `greenbranch rebase` each before you do.",
);

const steps = {
  baseline: baseline(),
  tasks: batch(),
  rehearse: rehearse<Outputs>(({ outputs }) => outputs.tasks.green),
  conclude: step({
    run: ({ outputs }: StepContext<Batch, Rehearsed>) =>
      outputs.tasks.halt ??
      (outputs.rehearse?.green === false ? notGreenTogether : { outcome: "ok", output: undefined }),
  }),
};

/** Gate the base, run the tasks side by side, and try merging those that passed. It passes if they all did, and are green together. */
export const pilot = workflow("pilot", { input: Batch, steps, start: "baseline" })
  .at("baseline", { next: { ok: "tasks" } })
  .at("tasks", { next: { passed: "rehearse", incomplete: "rehearse" } })
  .at("rehearse", { requires: ["tasks"], next: { ok: "conclude" } })
  .at("conclude", { requires: ["tasks", "rehearse"], next: { ok: done } });
