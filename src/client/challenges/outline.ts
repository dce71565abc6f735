import { z } from "zod";
import { voiceFaults } from "./voice.ts";

const text = z.string().trim().min(1);

const Voice = z
  .object({
    name: text.describe("A short label for the role, such as Finance. Not a person's name."),
    role: text.describe("The job title."),
    requirement: text.describe("Their message, as they would type it."),
    measure: text.describe("How a script with no network could score this from 0 to 100."),
  })
  .superRefine((stakeholder, context) => {
    for (const message of voiceFaults(stakeholder)) {
      context.addIssue({ code: "custom", path: ["requirement"], message });
    }
  });

/** A model's draft of a challenge. One whose messages do not ring true goes back to it. */
export const ChallengeOutline = z
  .object({
    title: text.describe("The task in one line, in the imperative."),
    description: text.describe("The task, and the small project that it starts from."),
    stakeholders: z.array(Voice).min(2).max(6),
    inConflict: z.array(text).min(2).describe("The names of those who cannot all be satisfied."),
    tension: text.describe("Why that is so in real systems."),
  })
  .refine(
    ({ stakeholders, inConflict }) =>
      inConflict.every((one) => stakeholders.some(({ name }) => name === one)),
    { path: ["inConflict"], error: "Use the stakeholders' names exactly." },
  );
export type ChallengeOutline = z.infer<typeof ChallengeOutline>;
