import { Assignment, extend, score, SetupError } from "../src/index.ts";
import { feature } from "./feature.ts";
import { scoring } from "./feature/prompts.ts";

const scored = extend(feature, "committee", {
  steps: { score: score({ evidence: scoring }) },
  before: { review: "score" },
}).at("score", { requires: ["prepare"], next: { accepted: "review", rejected: "implement" } });

/** Refuses, before the design is paid for, a task that could never be scored. */
function parse(value: unknown): Assignment {
  const assignment = Assignment.parse(value);
  const { task, settings } = assignment;
  if (task.stakeholders.length === 0) {
    throw new SetupError(
      `${task.id} has no stakeholders. List them in a YAML or JSON plan, or use "feature".`,
    );
  }
  const judge = settings.committee?.agent;
  if (judge !== undefined && !Object.hasOwn(settings.agents, judge)) {
    throw new SetupError(`committee.agent is "${judge}". Add it under "agents" in greenbranch.yaml.`);
  }
  return assignment;
}

/** `feature`, with the task's stakeholders scoring each green change before its review. */
export const committee: typeof scored = { ...scored, input: { parse } };
