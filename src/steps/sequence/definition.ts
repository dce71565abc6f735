import { z } from "zod";
import { suggest } from "../../config/suggest.ts";
import { artifactName } from "../artifacts/artifact.ts";

const MAX_STAGES = 100;

const text = z.string().trim().min(1, "must not be empty");

/** One item needs no list round it, and a key with nothing after it is an empty list. */
const listOf = (item: z.ZodString) =>
  z
    .union([z.array(item), item])
    .nullish()
    .transform((value) => [value ?? []].flat());

const stageSchema = z.strictObject({
  agent: text,
  /** Default: the agent's. */
  name: text.optional(),
  /** Stands in if the config has no `agent`. Without it, that name is a person. */
  otherwise: text.optional(),
  instructions: text.optional(),
  requires: listOf(artifactName),
  creates: listOf(artifactName),
  /** What the stage works on, in words. */
  transforms: listOf(text),
  criteria: listOf(text),
});

export const sequenceSchema = z
  .strictObject({
    name: text.refine((name) => !name.includes("/"), 'must not hold "/"'),
    description: text.optional(),
    /** Runs on a task, and ends with the gates and a branch. */
    task: z.boolean().default(false),
    /** Files of the project that stages may require. */
    given: listOf(artifactName),
    agents: z
      .array(stageSchema)
      .min(1, "must list a stage")
      .max(MAX_STAGES, `may list at most ${MAX_STAGES} stages`),
  })
  .superRefine(({ given, agents }, context) => {
    // Stages whose own fields are at fault cannot be compared.
    if (context.issues.length > 0) return;
    const stages = agents.map(named);
    for (const { path, message } of problemsOf(stages, given)) {
      context.addIssue({ code: "custom", path: ["agents", ...path], message });
    }
  });

export type SequenceDefinition = z.input<typeof sequenceSchema>;
export type Sequence = z.output<typeof sequenceSchema>;
export type Stage = z.output<typeof stageSchema> & { readonly name: string };

export function named(stage: z.output<typeof stageSchema>): Stage {
  return { ...stage, name: stage.name ?? stage.agent };
}

/** The stages that create what this one requires. */
export function upstreamOf({ requires }: Stage, stages: readonly Stage[]): Stage[] {
  return stages.filter(({ creates }) => creates.some((name) => requires.includes(name)));
}

function* problemsOf(stages: readonly Stage[], given: readonly string[]) {
  const available = [...given, ...stages.flatMap(({ creates }) => creates)];
  for (const [index, stage] of stages.entries()) {
    const earlier = stages.slice(0, index);
    if (earlier.some(({ name }) => name === stage.name)) {
      yield { path: [index], message: `is a second stage named ${stage.name}. Give it a "name" of its own` };
    }
    for (const name of stage.creates) {
      const rival = earlier.find(({ creates }) => creates.includes(name))?.name;
      const source = rival ? `${rival} creates too` : given.includes(name) && "is given";
      if (source)
        yield { path: [index, "creates"], message: `has ${name}, which ${source}. A file has one source` };
    }
    for (const name of stage.requires.filter((each) => !available.includes(each))) {
      const hint = available.length > 0 ? `${suggest(name, available)} ` : "";
      const message = `has ${name}, which no stage creates. ${hint}List a file of the project under "given"`;
      yield { path: [index, "requires"], message };
    }
    if (waitsForItself(stage, stages)) {
      yield { path: [index, "requires"], message: `makes ${stage.name} wait for its own work` };
    }
  }
}

function waitsForItself(stage: Stage, stages: readonly Stage[]): boolean {
  const above = new Set(upstreamOf(stage, stages));
  for (const each of above) for (const next of upstreamOf(each, stages)) above.add(next);
  return above.has(stage);
}
