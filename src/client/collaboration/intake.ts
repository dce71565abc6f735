import { z } from "zod";
import type { Settings } from "../../config/settings.ts";
import { SetupError } from "../../core/errors.ts";
import type { Artifact } from "../../steps/artifacts/artifact.ts";
import { type ArtifactSource, sendFiles } from "../../steps/artifacts/send.ts";
import { workspaceOn } from "../../steps/host.ts";
import type { Project } from "../project.ts";
import { baseOf } from "../settings.ts";

const maxTextLength = 100_000;

export const name = z
  .string()
  .trim()
  .regex(/^\P{Cc}{1,100}$/u, "must be a name of 1 to 100 characters, on one line");
export const texts = z.array(z.string().trim().min(1, "must not be empty")).default([]);

/** What people give is checked, and cleared of secrets, before any of it is journalled. */
export interface Intake {
  parse<Value>(schema: z.ZodType<Value>, given: unknown): Value;
  send(sources?: readonly ArtifactSource[]): Promise<Artifact[]>;
}

export async function intakeOf(project: Project, settings: Settings): Promise<Intake> {
  const workspace = await workspaceOn(project, settings);
  const redact = (_: string, value: unknown) => (typeof value === "string" ? workspace.redact(value) : value);
  return {
    parse(schema, given) {
      const json = JSON.stringify(given, redact);
      if (json.length > maxTextLength) {
        throw new SetupError(
          `The text is over the limit of ${maxTextLength} characters. Send it as an artifact.`,
        );
      }
      const result = schema.safeParse(JSON.parse(json));
      if (result.success) return result.data;
      const problems = result.error.issues.map(({ path, message }) =>
        [path.join("."), message].filter(Boolean),
      );
      throw new SetupError(problems.map((parts) => parts.join(": ")).join("\n"));
    },
    send: (sources = []) =>
      sendFiles({ contents: project.engine.contents, workspace, cwd: project.cwd }, sources),
  };
}

/** The current commit, kept where every worker can fetch it if one may need to. */
export async function currentCommit(project: Project, settings: Settings, share: boolean): Promise<string> {
  const { commit } = await baseOf(project, "HEAD");
  if (share) await project.repository.keep("bases", commit, settings.remote);
  return commit;
}
