import {
  agent,
  approval,
  baseline,
  deliver,
  fix,
  gate,
  parallel,
  type PromptView,
  review,
} from "../../src/index.ts";
import { adrPath, commitMessage, renderAdr } from "./adr.ts";
import { adrSchema, Review, Summary, Triage } from "./answers.ts";
import * as approvals from "./approvals.ts";
import {
  afterTriage,
  currentAdr,
  designFacts,
  type Outputs,
  remedyFor,
  reviewFacts,
  type Run,
  sureEnough,
} from "./policy.ts";
import * as prompts from "./prompts.ts";

const architect = { instructions: prompts.architect };
const designing = { ...architect, output: adrSchema, facts: designFacts, outcome: sureEnough };
const reviewing = { instructions: approvals.reviewer, prompt: prompts.review };

export const steps = {
  prepare: parallel({
    design: agent("architect", { ...designing, prompt: prompts.design }),
    baseline: baseline(),
  }),
  approveDesign: approval({
    needed: approvals.wantsAdrApproval,
    version: approvals.designVersion,
    question: approvals.designQuestion,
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
  redesign: agent("architect", {
    ...designing,
    prompt: (run: PromptView<Outputs>) =>
      run.previous?.step === "approveDesign" ? approvals.revisionPrompt(run) : prompts.redesign(run),
  }),
  review: agent("architect", {
    ...architect,
    prompt: prompts.review,
    output: Review,
    facts: reviewFacts,
    outcome: ({ approval }) => (approval ? "approved" : "rejected"),
  }),
  panel: review({ ...reviewing, panel: approvals.reviewers }),
  finalReview: review({ ...reviewing, panel: approvals.gatekeeperAgent }),
  gatekeeper: approval({
    needed: approvals.personKeepsGate,
    version: approvals.greenCommit,
    question: approvals.releaseQuestion,
    facts: approvals.gatekeeperFacts,
  }),
  deliver: deliver({ message: (run: Run) => commitMessage(run.input, currentAdr(run)) }),
};

type Steps = typeof steps;

/** A name for the steps, so that declarations can be emitted for a workflow that extends `feature`. */
export interface FeatureSteps extends Steps {}
