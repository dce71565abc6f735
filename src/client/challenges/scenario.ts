import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, dirname, extname, join, resolve } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { configSchema } from "../../config/schema.ts";
import { suggest } from "../../config/suggest.ts";
import { messageOf, SetupError } from "../../core/errors.ts";
import { isWithin } from "../../workspace/paths.ts";
import { examplesFolder } from "../own-files.ts";

export const SCENARIO_FORMAT = 1;

const text = z.string().trim().min(1, "must not be empty");
const dimension = {
  name: text,
  weight: z.number().positive().default(1),
  check: z.string().trim().min(1, "Write the command that measures this and prints a score from 0 to 100"),
};

const common = {
  formatVersion: z.literal(SCENARIO_FORMAT),
  about: text,
  project: text,
  checks: text,
  gates: configSchema.shape.gates,
  install: configSchema.shape.install,
  task: z.strictObject({ title: text, description: text, acceptanceCriteria: z.array(text).default([]) }),
};

const ScenarioFile = z.discriminatedUnion("scoring", [
  z
    .strictObject({
      ...common,
      scoring: z.enum(["rubric", "committee"]),
      stakeholders: z.array(z.strictObject({ ...dimension, role: text, requirement: text })).min(2),
      inConflict: z.array(text).default([]),
    })
    .refine(
      ({ stakeholders, inConflict }) =>
        inConflict.every((one) => stakeholders.some(({ name }) => name === one)),
      { path: ["inConflict"], error: "must hold the names of stakeholders" },
    )
    .refine(({ scoring, inConflict }) => inConflict.length > 1 || scoring === "committee", {
      path: ["inConflict"],
      error: "must name the two or more stakeholders whose conflict the rubric scores",
    }),
  z.strictObject({
    ...common,
    scoring: z.literal("handoff"),
    mustRead: z.array(text).min(1),
    criteria: z.array(z.strictObject({ ...dimension, essential: z.boolean().default(false) })).min(1),
  }),
]);

/** `project` and `checks` are absolute paths. */
export type Scenario = z.infer<typeof ScenarioFile> & { readonly name: string; readonly file: string };

const shippedFolder = join(examplesFolder, "challenges");

async function shippedNames(): Promise<string[]> {
  const files = (await readdir(shippedFolder)).filter((file) => extname(file) === ".yaml");
  return files.map((file) => basename(file, ".yaml")).sort();
}

export async function listChallenges(): Promise<Pick<Scenario, "name" | "scoring" | "about">[]> {
  const scenarios = await Promise.all((await shippedNames()).map((name) => loadScenario(name, ".")));
  return scenarios.map(({ name, scoring, about }) => ({ name, scoring, about }));
}

/** A shipped challenge by its name, or one's own by the path of its file or folder. */
export async function loadScenario(wanted: string, cwd: string): Promise<Scenario> {
  const names = await shippedNames();
  if (names.includes(wanted)) return readScenario(join(shippedFolder, `${wanted}.yaml`), wanted);
  const path = resolve(cwd, wanted);
  const file = /\.(ya?ml|json)$/i.test(path) ? path : join(path, "challenge.yaml");
  if (!existsSync(file)) throw new SetupError(`There is no challenge "${wanted}". ${suggest(wanted, names)}`);
  return readScenario(file, wanted);
}

async function readScenario(file: string, name: string): Promise<Scenario> {
  const value: unknown = await readFile(file, "utf8")
    .then((yaml) => parse(yaml))
    .catch((error: unknown) => {
      throw new SetupError(`${file} cannot be read: ${messageOf(error)}`);
    });
  const { data, error } = ScenarioFile.safeParse(value);
  if (!data) throw new SetupError(`${file} is not ready to run.\n${z.prettifyError(error)}`);

  const [project, checks] = [resolve(dirname(file), data.project), resolve(dirname(file), data.checks)];
  for (const folder of [project, checks]) {
    const files = await readdir(folder).catch(() => []);
    if (files.length === 0)
      throw new SetupError(`${file} names ${folder}, which is not a folder with files.`);
  }
  if (isWithin(project, checks) || isWithin(project, file)) {
    throw new SetupError(
      `The agents see all of ${project}. Keep the checks and ${basename(file)} outside it.`,
    );
  }
  return { ...data, name, file, project, checks };
}
