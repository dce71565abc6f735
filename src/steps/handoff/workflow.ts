import { fail, wait } from "../../core/results.ts";
import { step } from "../../core/step.ts";
import { done, workflow } from "../../core/workflow.ts";
import { sections } from "../briefing.ts";
import { inputOf, misspellings } from "../crew.ts";
import { check } from "./check.ts";
import { isWorkersTurn, progressOf } from "./progress.ts";
import { type Context, recordActs } from "./record.ts";
import type { HandoffInput } from "./terms.ts";
import { work } from "./work.ts";

/** High enough that no person reaches it. A model is stopped sooner, by `isWorkersTurn`. */
const MAX_MOVES = 1000;

/** The reason code of a run that waits for a person to accept or complete a handoff. */
export const AWAITS_HANDOFF = "handoff";

const route = step({
  kind: "handoff",
  async run(context: Context) {
    await recordActs(context);
    const progress = progressOf(context);
    const { stage, holder, reasons } = progress;
    if (stage === "completed") return { outcome: "completed", output: progress };
    if (stage === "rejected") return fail("rejected", reasons[0] ?? `Rejected by ${holder}.`);
    if (stage === "checking") return { outcome: "check", output: null };
    if (isWorkersTurn(context)) return { outcome: "work", output: null };
    const move = stage === "offered" ? "accept" : "complete";
    const why = `Waiting for ${holder} to ${move} the handoff ${context.runId}.`;
    return wait(sections(why, ...misspellings(context.input.settings, [holder])), { needs: AWAITS_HANDOFF });
  },
});

export const handoffWorkflow = workflow("handoff", {
  input: inputOf<HandoffInput>("terms", "handoff create"),
  steps: { route, work, check },
  start: "route",
})
  .at("route", { limit: MAX_MOVES, next: { work: "work", check: "check", completed: done } })
  .at("work", { next: { ok: "route" } })
  .at("check", { next: { ok: "route" } });
