import { z } from "zod";
import type { Stakeholder } from "../../plans/task.ts";
import { bullets, section, sections } from "../briefing.ts";

const text = z.string().trim().min(1);

/** Models give a list or a record where a sentence was asked for. What it says is kept. */
function inWords(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const parts = Array.isArray(value)
    ? value.map(inWords)
    : Object.entries(value).map(([key, part]) => `${key}: ${String(inWords(part))}`);
  return parts.join("; ");
}

const option = text.regex(/\p{Nd}/u, "Put figures on this option's trade-off, such as ms, % or dollars.");

const Conflict = z.object({
  between: z.array(text).min(2).describe("The names of the stakeholders who cannot all be satisfied."),
  description: text.describe("Why their requirements collide."),
  options: z
    .array(z.preprocess(inWords, option))
    .min(2)
    .max(3)
    .describe("Two or three ways out, each with figures for what every side gains and loses."),
  recommendation: z.preprocess(inWords, text).describe("The option that this design builds, and why."),
  concessions: z.preprocess(inWords, text).describe("Who gives up what under that option."),
});
export type Conflict = z.infer<typeof Conflict>;

const Note = z.object({ name: text, note: text });

/** What a design says to the people who have a say in it. */
export interface Decision {
  readonly conflicts: readonly Conflict[];
  readonly stakeholderNotes: readonly z.infer<typeof Note>[];
}

export function sameName(a: string, b: string): boolean {
  const plain = (name: string) => name.normalize().trim().replace(/\s+/g, " ").toLowerCase();
  return plain(a) === plain(b);
}

/** The fields of a `Decision`, for an agent's output. An answer that leaves a stakeholder out is refused. */
export function decisionFields(stakeholders: readonly Stakeholder[]) {
  const names = stakeholders.map(({ name }) => name);
  const refuseStrangers = (given: readonly string[], context: z.RefinementCtx) => {
    for (const stranger of given.filter((name) => !names.some((known) => sameName(known, name)))) {
      context.addIssue(`"${stranger}" is not a stakeholder. Use these names: ${names.join(", ")}.`);
    }
  };
  return {
    conflicts: z
      .array(Conflict.superRefine(({ between }, context) => refuseStrangers(between, context)))
      .describe("Every conflict between the requirements. Empty only if all can be met in full."),
    stakeholderNotes: z
      .array(Note)
      .superRefine((notes, context) => {
        const given = notes.map(({ name }) => name);
        refuseStrangers(given, context);
        for (const missing of names.filter((name) => !given.some((other) => sameName(other, name)))) {
          context.addIssue(`${missing} is left out. Add a note that says what they get and give up.`);
        }
      })
      .describe(`A note to each of: ${names.join(", ")}. What they get and give up, in their own terms.`),
  };
}

export function describeStakeholders(stakeholders: readonly Stakeholder[]): string | undefined {
  const lines = stakeholders.map(({ name, role, requirement, weight = 1, command }) => {
    const measure = command === undefined ? "" : `, measured by \`${command}\``;
    return `**${name}** (${role}, weight ${weight}${measure}): ${requirement}`;
  });
  return section("Stakeholders", bullets(lines));
}

export function renderDecision(
  stakeholders: readonly Stakeholder[],
  { conflicts, stakeholderNotes }: Decision,
): string {
  return sections(
    describeStakeholders(stakeholders),
    section("Conflicts", sections(...conflicts.map(renderConflict)) || "The architect found none."),
    section(
      "Notes to stakeholders",
      bullets(stakeholderNotes.map(({ name, note }) => `**${name}**: ${note}`)),
    ),
  );
}

function renderConflict({ between, description, options, recommendation, concessions }: Conflict): string {
  return sections(
    `### ${between.join(" and ")}`,
    description,
    options.map((each, index) => `${index + 1}. ${each.replaceAll("\n", "\n   ")}`).join("\n"),
    `**Recommended:** ${recommendation}`,
    `**Who gives up what:** ${concessions}`,
  );
}
