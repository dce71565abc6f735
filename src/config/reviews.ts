import { z } from "zod";

const name = z.string().trim().min(1, "must not be empty");

export const reviewsSchema = z
  .strictObject({
    adr: z.boolean().describe("A person approves each design before it is implemented. Default: false."),
    reviewers: z
      .array(name)
      .refine((names) => new Set(names).size === names.length, "must name each reviewer once")
      .describe("Who reviews green work after the architect. A name that is not under agents is a person."),
    minApprovals: z.int().positive().describe("How many of the reviewers must approve. Default: all."),
    criteria: z.array(name).describe("What the reviewers are asked to check."),
    blocking: z.boolean().describe("False makes the reviewers' rejection advice only. Default: true."),
    gatekeeper: z
      .union([z.boolean(), name])
      .describe("A last go or no-go: true for a person, or the name of an agent. Default: false."),
  })
  .partial()
  .refine(({ reviewers = [], minApprovals = 0 }) => minApprovals <= reviewers.length, {
    path: ["minApprovals"],
    error: "must not be more than the number of reviewers",
  })
  .describe("More approvals for the feature workflow.");

export type ReviewsSettings = z.infer<typeof reviewsSchema>;
