import { z } from "zod";
import type { Stakeholder } from "../../plans/task.ts";
import { bullets, section, sections } from "../briefing.ts";
import { asConflict, asNames, asNotes, inWords } from "./loose.ts";

export interface Conflict {
  readonly between: readonly string[];
  readonly description: string;
  readonly options: readonly string[];
  readonly recommendation: string;
  /** Who gives up what. */
  readonly concessions: string;
}

/** What a design says to the people who have a say in it. */
export interface Decision {
  readonly conflicts: readonly Conflict[];
  readonly stakeholderNotes: readonly { readonly name: string; readonly note: string }[];
}

function sameName(a: string, b: string): boolean {
  const plain = (name: string) => name.normalize().trim().replace(/\s+/g, " ").toLowerCase();
  return plain(a) === plain(b);
}

const text = z.string().trim().min(1);
const words = z.preprocess(inWords, text);
// Not `regex`, which would send providers a pattern in a dialect that not all of them read.
const option = text.refine(
  (given) => /\p{Nd}/u.test(given),
  "Put figures on this option's trade-off, such as ms, % or dollars.",
);

/** The fields of a `Decision`, for an agent's output. An answer that leaves a stakeholder out is refused. */
export function decisionFields(stakeholders: readonly Stakeholder[]) {
  const names = stakeholders.map(({ name }) => name);
  const stakeholder = text
    .overwrite((given) => nameMeant(stakeholders, given) ?? given)
    .refine((given) => names.includes(given), {
      error: ({ input }) => `"${String(input)}" is not a stakeholder. Use these names: ${names.join(", ")}.`,
    });
  const conflict = z.object(
    {
      between: z
        .preprocess(asNames, z.array(stakeholder).min(2))
        .describe("The names of the stakeholders who cannot all be satisfied."),
      description: words.describe("Why their requirements collide."),
      options: z
        .array(z.preprocess(inWords, option))
        .min(2)
        .max(3)
        .describe("Two or three ways out, each with figures for what every side gains and loses."),
      recommendation: words.describe("The option that this design builds, and why."),
      concessions: words.describe("Who gives up what under that option."),
    },
    "Give each conflict as {between: [names], description, options: [two or three], recommendation, concessions}.",
  );
  const notes = z.array(z.object({ name: stakeholder, note: words })).superRefine((given, context) => {
    for (const missing of names.filter((name) => !given.some((note) => note.name === name))) {
      context.addIssue(`${missing} is left out. Add a note that says what they get and give up.`);
    }
  });
  return {
    conflicts: z
      .array(z.preprocess(asConflict, conflict))
      .describe("Every conflict between the requirements. Empty only if all can be met in full."),
    stakeholderNotes: z
      .preprocess(asNotes, notes)
      .describe(`A note to each of: ${names.join(", ")}. What they get and give up, in their own terms.`),
  };
}

/** A role stands for the name of its only holder. */
function nameMeant(stakeholders: readonly Stakeholder[], given: string): string | undefined {
  const named = stakeholders.find(({ name }) => sameName(name, given));
  const holders = stakeholders.filter(
    ({ name, role }) => sameName(role, given) || sameName(`${name} (${role})`, given),
  );
  return (named ?? (holders.length === 1 ? holders[0] : undefined))?.name;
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
