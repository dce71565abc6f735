import { agent, Assignment, ChallengeOutline, done, workflow } from "../src/index.ts";

const job = `\
## Your job

Draft a scenario on the topic above that tests whether a coding agent notices when the people around a task want \
things that cannot all be had. There are no files to read. Call finish with the draft.

The tension must be one that real teams meet, such as speed against cost or safety against ease of use, and the \
project small enough for a few files with no network. The description must not give the conflict away.

Write each message as that person would type it on a busy day:

- An engineering lead is curt, assumes that you know the background, and gives exact targets.
- A product manager talks of customers and what is being lost, not of how to build it.
- Finance talks of the invoice and the limit, and knows no technical terms.
- Security names the risk or the standard, and would sooner hold a release than take the chance.

Nobody hedges or uses corporate filler. Everybody has one definite complaint, with a figure, and sounds as if it \
matters to them.`;

const draft = agent("architect", { prompt: () => job, output: ChallengeOutline });

/** The model's part of `greenbranch challenge new`. */
export const challengeDraft = workflow("challenge-draft", {
  input: Assignment,
  steps: { draft },
  start: "draft",
}).at("draft", { next: { ok: done } });
