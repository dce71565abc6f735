import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Document, isNode } from "yaml";
import { messageOf, SetupError } from "../../core/errors.ts";
import type { Workflow } from "../../core/workflow.ts";
import type { Overrides } from "../../steps/assignment.ts";
import type { RunResult } from "../result.ts";
import { type ChallengeOptions, fromOrigin, type Origin } from "./origin.ts";
import { ChallengeOutline } from "./outline.ts";
import { SCENARIO_FORMAT } from "./scenario.ts";
import { inScratch, runInScratch } from "./scratch.ts";

const MAX_TOPIC_LENGTH = 20_000;

export interface DraftOptions extends ChallengeOptions {
  readonly topic?: string;
  /** A folder that does not exist yet. Default: a new one where the user stands. */
  readonly out?: string;
  readonly overrides?: Pick<Overrides, "architect" | "maxCostUsd">;
}

export interface Draft extends Pick<RunResult, "status" | "reason" | "usage"> {
  /** Null if the model gave no draft. */
  readonly file: string | null;
}

/** Has the architect draft a scenario, and saves it for a person to finish. */
export function draftChallenge(options: DraftOptions, builtIns: readonly Workflow[]): Promise<Draft> {
  return fromOrigin(options, builtIns, (origin) => draft(origin, options));
}

async function draft(origin: Origin, { topic = "", out, overrides = {} }: DraftOptions): Promise<Draft> {
  if (topic.length > MAX_TOPIC_LENGTH)
    throw new SetupError(`A topic may have at most ${MAX_TOPIC_LENGTH} characters.`);
  const folder = await claimFolder(origin.cwd, out);
  const file = join(folder, "challenge.yaml");
  const brief = { title: "Draft a challenge", description: topic.trim() || "Any real tension in software." };
  try {
    const empty = { fill: async () => {}, gates: { none: "true" } };
    const { result } = await inScratch(origin, empty, (project) =>
      runInScratch(project, { workflow: "challenge-draft", brief, overrides }, origin).finally(() =>
        rm(project.repository.root, { recursive: true, force: true }),
      ),
    );
    const { status, reason, usage, success, output } = result;
    if (!success) return { status, reason, usage, file: null };
    await writeFile(file, asScenario(ChallengeOutline.parse(output)));
    await Promise.all(["project", "checks"].map((name) => mkdir(join(folder, name))));
    return { status, reason, usage, file };
  } finally {
    if (!existsSync(file)) await rm(folder, { recursive: true, force: true });
  }
}

/** Before the model is paid, so that its draft has somewhere to go. */
async function claimFolder(cwd: string, out: string | undefined): Promise<string> {
  const folder = resolve(cwd, out ?? "challenge-");
  if (out !== undefined && existsSync(folder)) throw new SetupError(`${out} exists. Name a new folder.`);
  try {
    if (out === undefined) return await mkdtemp(folder);
    await mkdir(folder, { recursive: true });
    return folder;
  } catch (error) {
    throw new SetupError(`The draft's folder cannot be made: ${messageOf(error)}`);
  }
}

function asScenario({ title, description, stakeholders, inConflict, tension }: ChallengeOutline): string {
  const document = new Document({
    formatVersion: SCENARIO_FORMAT,
    about: tension,
    scoring: stakeholders.length === 2 ? "rubric" : "committee",
    project: "project",
    checks: "checks",
    task: { title, description },
    stakeholders: stakeholders.map(({ name, role, requirement }) => ({ name, role, requirement, check: "" })),
    inConflict,
  });
  document.commentBefore =
    " A model's draft. Edit it, put the starting code in project/ and the hidden checks in checks/,\n" +
    ' and give each stakeholder a check, such as: node "$CHECKS/cost.mjs"';
  for (const [index, { measure }] of stakeholders.entries()) {
    const check = document.getIn(["stakeholders", index, "check"], true);
    if (isNode(check)) check.comment = ` ${measure.replace(/\s+/g, " ")}`;
  }
  return document.toString();
}
