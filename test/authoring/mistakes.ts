// Only compiled, by guide.test.ts. Each marked line must be an error, and no other.
import {
  agent,
  baseline,
  type Client,
  done,
  extend,
  feature,
  gate,
  parallel,
  type PromptView,
  step,
  type StepContext,
  workflow,
  z,
} from "greenbranch";

const input = z.object({ n: z.number() });
type Input = z.infer<typeof input>;

const first = step({
  run: ({ input: { n } }: StepContext<Input>) => ({ outcome: n > 0 ? "high" : "low", output: n }),
});
const second = step({
  run: ({ outputs }: StepContext<Input, { first: number }>) => ({ outcome: "ok", output: outputs.first }),
});
const router = workflow("w", { input, steps: { first, second }, start: "first" });
const sound = router
  .at("first", { next: { high: "second", low: done } })
  .at("second", { requires: ["first"], next: { ok: done } });

// @ts-expect-error An outcome has no route.
router.at("first", { next: { high: "second" } });
// @ts-expect-error The step has no such outcome.
router.at("first", { next: { high: "second", low: done, middle: done } });
// @ts-expect-error The target is misspelt.
router.at("first", { next: { high: "secnod", low: done } });
// @ts-expect-error The way round the step is misspelt.
router.at("first", { when: () => true, otherwise: "secnod", next: { high: done, low: done } });
// @ts-expect-error A step that can be skipped needs a way round it.
router.at("first", { when: () => true, next: { high: done, low: done } });
// @ts-expect-error The step reads an output that it does not require.
router.at("second", { next: { ok: done } });
// @ts-expect-error The first step is misspelt.
workflow("w", { input, steps: { first }, start: "frist" });
// @ts-expect-error The step wants another input.
workflow("w", { input: z.object({ n: z.string() }), steps: { first }, start: "first" });
// @ts-expect-error The gates need a task.
workflow("w", { input, steps: { check: gate() }, start: "check" });
// @ts-expect-error So does a branch that has them.
workflow("w", { input, steps: { both: parallel({ first, check: baseline() }) }, start: "both" });

const wantsText = step({
  run: (_context: StepContext<Input, { first: string }>) => ({ outcome: "ok", output: null }),
});
const mismatched = workflow("w", { input, steps: { first, wantsText }, start: "first" });
// @ts-expect-error The required output has another type.
mismatched.at("wantsText", { requires: ["first"], next: { ok: done } });

const prompt = (run: PromptView<unknown, Input>) => `Count to ${run.input.n}.`;
// @ts-expect-error Only a task has a branch to edit.
agent("writer", { prompt, output: z.object({}), edits: true });

// @ts-expect-error The extended workflow has no such step.
extend(feature, "more", { steps: { check: gate() }, before: { reveiw: "check" } });

export async function misuse(client: Client) {
  await client.start(sound, { n: 1 });
  // @ts-expect-error The input has the wrong type.
  await client.start(sound, { n: "1" });
  // @ts-expect-error A step has no route yet.
  await client.start(router, { n: 1 });
}

// No mistake: with `declaration` on, this needs every type in it to be exported by the package.
export const inferred = parallel({ first, base: baseline() });
