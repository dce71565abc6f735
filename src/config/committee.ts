import { z } from "zod";

export const committeeSchema = z
  .strictObject({
    threshold: z.number().min(0).max(110).describe("The score, from 0 to 110, that passes. Default: 80."),
    agent: z
      .string()
      .trim()
      .min(1, "must not be empty")
      .describe("The agent that scores for stakeholders without a command. Default: architect."),
  })
  .partial()
  .describe("How the committee workflow scores a change.");

export type CommitteeSettings = z.infer<typeof committeeSchema>;
