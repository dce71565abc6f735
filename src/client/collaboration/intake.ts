import { z } from "zod";
import type { Settings } from "../../config/settings.ts";
import { SetupError } from "../../core/errors.ts";
import { type Artifact, MAX_STORED_MI_B } from "../../steps/artifacts/artifact.ts";
import { type ArtifactSource, sendFiles } from "../../steps/artifacts/send.ts";
import { workspaceOn } from "../../steps/host.ts";
import type { Project } from "../project.ts";
import { baseOf } from "../settings.ts";

const MAX_TEXT_LENGTH = 100_000;

export const name = z
  .string()
  .trim()
  .regex(/^\P{Cc}{1,100}$/u, "must be a name of 1 to 100 characters, on one line");
const labelSchema = z.object({ version: name });
export const texts = z.array(z.string().trim().min(1, "must not be empty")).default([]);

/** What people give is checked, and cleared of secrets, before any of it is journalled. */
export interface Intake {
  parse<Value>(schema: z.ZodType<Value>, given: unknown): Value;
  send(sources?: readonly ArtifactSource[]): Promise<Artifact[]>;
}

export async function intakeOf(project: Project, settings: Settings): Promise<Intake> {
  const workspace = await workspaceOn(project, settings);
  const redact = (_: string, value: unknown) => (typeof value === "string" ? workspace.redact(value) : value);
  const intake: Intake = {
    parse(schema, given) {
      const json = JSON.stringify(given, redact);
      if (json.length > MAX_TEXT_LENGTH) {
        throw new SetupError(
          `The text is over the limit of ${MAX_TEXT_LENGTH} characters. Send it as an artifact.`,
        );
      }
      const result = schema.safeParse(JSON.parse(json));
      if (result.success) return result.data;
      const problems = result.error.issues.map(({ path, message }) =>
        [path.join("."), message].filter(Boolean),
      );
      throw new SetupError(problems.map((parts) => parts.join(": ")).join("\n"));
    },
    async send(sources = []) {
      const sent = await sendFiles(
        { contents: project.engine.contents, workspace, cwd: project.cwd },
        sources,
      );
      return sent.map((artifact) => ({
        ...artifact,
        ...intake.parse(labelSchema, { version: artifact.version }),
      }));
    },
  };
  return intake;
}

/** Whoever judges work without one of its files would judge something else. */
export function refuseUnstored(artifacts: readonly Artifact[], judges: string): void {
  const tooLarge = artifacts.find(({ stored }) => !stored);
  if (!tooLarge) return;
  throw new SetupError(
    `${tooLarge.name} is over ${MAX_STORED_MI_B} MiB, so ${judges} could not see it. Commit it instead.`,
  );
}

/** Checks and models see the current commit and the artifacts, which may be less than the sender thinks. */
export async function noteLeftOut(project: Project, sent: readonly Artifact[]): Promise<void> {
  const paths = await project.repository.uncommittedPaths();
  const [first, ...more] = paths.filter((path) => !sent.some((artifact) => artifact.name === path));
  if (first === undefined) return;
  const which = more.length > 0 ? `${first} and ${more.length} more` : first;
  project.note(`Changes that are neither committed nor sent as artifacts are left out: ${which}.`);
}

/** The current commit, kept where every worker can fetch it if one may need to. */
export async function currentCommit(project: Project, settings: Settings, share: boolean): Promise<string> {
  const { commit } = await baseOf(project, "HEAD");
  if (share) await project.repository.keep("bases", commit, settings.remote);
  return commit;
}

/** Where a commit's branch left the base. */
export async function forkPoint(project: Project, commit: string): Promise<string> {
  return (await project.repository.mergeBase((await baseOf(project)).commit, commit)) ?? commit;
}
