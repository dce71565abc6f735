import { type Assignment, type Decision, decisionFields, type RunView, z } from "../../src/index.ts";

const text = z.string().trim().min(1);

// Some providers drop numeric bounds from a schema, so the descriptions repeat them.
const Adr = z.object({
  title: text.describe("The decision in one short line, in the imperative."),
  problem: text.describe("What is missing or wrong today, and why it matters."),
  solution: text.describe("The approach, and why it beats the alternatives."),
  implementation: text.describe("Ordered steps that name the files, functions and signatures."),
  testing: text.describe("The tests to write, with edge cases and what must be faked."),
  acceptanceCriteria: z.array(text).describe("Statements that a reader of the diff can check."),
  dependencies: z.array(text).describe("Registry names of new packages to install. Usually empty."),
  complexity: z.enum(["low", "medium", "high"]).describe("Sets the number of attempts: 3, 5 or 7."),
  confidence: z
    .number()
    .min(0)
    .max(1)
    .describe("From 0 to 1: that this design is what the task's author wants and can be built."),
  kind: z
    .enum(["feat", "fix", "refactor", "perf", "test", "docs", "build", "chore"])
    .optional()
    .describe("The conventional commit type. Default: feat."),
});
export type Adr = z.infer<typeof Adr> & Partial<Decision>;

export function adrSchema({ input }: RunView<Assignment>): z.ZodType<Adr> {
  const { stakeholders } = input.task;
  return stakeholders.length > 0 ? Adr.extend(decisionFields(stakeholders)) : Adr;
}

export const Summary = z.object({
  summary: text.describe("What you changed and why, in a few sentences. Name anything left undone."),
});
export type Summary = z.infer<typeof Summary>;

export const Triage = z.object({
  class: z.enum(["trivial", "tactical", "strategic", "environment"]),
  advice: text.describe("The cause that you found, and exactly what to change."),
});
export type Triage = z.infer<typeof Triage>;

export const Review = z.object({
  approval: z.boolean().describe("True only if every acceptance criterion is met."),
  feedback: z.string().describe("For a rejection: each thing that must change, with its file."),
  suggestions: z.array(z.string()).default([]).describe("Improvements that need not hold up the change."),
});
export type Review = z.infer<typeof Review>;
