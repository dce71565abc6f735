import { z } from "zod";

export const webhookSchema = z
  .strictObject({
    on: z
      .array(z.enum(["passed", "failed", "blocked", "cancelled"]))
      .describe("The statuses that are announced. Default: all four."),
    url: z.never({
      error: "is a secret, and agents can read this file. Set GREENBRANCH_WEBHOOK_URL instead",
    }),
  })
  .partial()
  .describe("What is posted to the URL in GREENBRANCH_WEBHOOK_URL.");
