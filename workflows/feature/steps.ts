import { agent, baseline, deliver, fix, gate, parallel } from "../../src/index.ts";
import { adrPath, commitMessage, renderAdr } from "./adr.ts";
import { adrSchema, Review, Summary, Triage } from "./answers.ts";
import {
  afterTriage,
  currentAdr,
  designFacts,
  remedyFor,
  reviewFacts,
  type Run,
  sureEnough,
} from "./policy.ts";
import * as prompts from "./prompts.ts";

const architect = { instructions: prompts.architect };
const designing = { ...architect, output: adrSchema, facts: designFacts, outcome: sureEnough };

export const steps = {
  prepare: parallel({
    design: agent("architect", { ...designing, prompt: prompts.design }),
    baseline: baseline(),
  }),
  implement: agent("executor", {
    instructions: prompts.executor,
    prompt: prompts.implement,
    output: Summary,
    edits: {
      packages: (run) => currentAdr(run).dependencies,
      documents: (run) => ({ [adrPath(run.input)]: renderAdr(run.input.task, currentAdr(run)) }),
    },
  }),
  gate: gate({ failure: remedyFor }),
  fix: fix(),
  triage: agent("architect", { ...architect, prompt: prompts.triage, output: Triage, outcome: afterTriage }),
  redesign: agent("architect", { ...designing, prompt: prompts.redesign }),
  review: agent("architect", {
    ...architect,
    prompt: prompts.review,
    output: Review,
    facts: reviewFacts,
    outcome: ({ approval }) => (approval ? "approved" : "rejected"),
  }),
  deliver: deliver({ message: (run: Run) => commitMessage(run.input, currentAdr(run)) }),
};
